/**
 * A file system that, like a Mac's, keeps names as they were written and ignores letter case and Unicode form. It stores
 * its files in the folder that is its argument, and answers the kernel's FUSE requests on descriptor 3. The numbers and
 * layouts are those of `<linux/fuse.h>`, protocol 7.26.
 */
import * as fs from "node:fs";
import { constants } from "node:os";

/** Each spelling of a name is a node of its own, so that the kernel passes on a rename that changes only case. */
interface Node {
  parent: number;
  name: string;
}

const DEVICE = 3;
const ROOT = 1;
const nodes = new Map<number, Node>();
const ids = new Map<string, number>();
const listings = new Map<number, string[]>();
let lastId = ROOT;

const fold = (name: string) => name.normalize("NFD").toLowerCase();

function childPath(parent: number, name: string): string {
  const folder = pathOf(parent);
  if (fs.lstatSync(`${folder}/${name}`, { throwIfNoEntry: false })) return `${folder}/${name}`;
  return `${folder}/${fs.readdirSync(folder).find((other) => fold(other) === fold(name)) ?? name}`;
}

function pathOf(id: number): string {
  const node = nodes.get(id);
  return node ? childPath(node.parent, node.name) : String(process.argv[2]);
}

/** 64-bit numbers, then 32-bit ones, then zeros up to `size`. */
function struct(size: number, longs: number[], ints: number[] = []): Buffer {
  const bytes = Buffer.alloc(size);
  for (const [at, value] of longs.entries()) bytes.writeBigUInt64LE(BigInt(Math.floor(value)), at * 8);
  for (const [at, value] of ints.entries()) bytes.writeUInt32LE(Math.floor(value) >>> 0, longs.length * 8 + at * 4);
  return bytes;
}

function attributes({ ino, size, blocks, atimeMs, mtimeMs, ctimeMs, mode, nlink, uid, gid }: fs.Stats): Buffer {
  const times = [atimeMs, mtimeMs, ctimeMs];
  const nanoseconds = times.map((time) => (time % 1000) * 1e6);
  return struct(88, [ino, size, blocks, ...times.map((time) => time / 1000)], [...nanoseconds, mode, nlink, uid, gid]);
}

/** Its time to live is 0, since the kernel cannot know which names are one file. */
function entry(parent: number, name: string): Buffer {
  const stats = fs.lstatSync(childPath(parent, name));
  const id = ids.get(`${parent}/${name}`) ?? ++lastId;
  ids.set(`${parent}/${name}`, id);
  nodes.set(id, { parent, name });
  return Buffer.concat([struct(40, [id]), attributes(stats)]);
}

function setAttributes(id: number, body: Buffer): void {
  const [valid, path] = [body.readUInt32LE(0), pathOf(id)];
  if (valid & 1) fs.chmodSync(path, body.readUInt32LE(68));
  if (valid & 8) fs.truncateSync(path, long(body, 16));
  if (valid & 32) fs.lutimesSync(path, new Date(), valid & 256 ? new Date() : long(body, 40));
}

function rename(parent: number, name: string, newParent: number, newName: string): void {
  const [from, to] = [childPath(parent, name), childPath(newParent, newName)];
  fs.renameSync(from, from === to ? `${pathOf(newParent)}/${newName}` : to);
  const id = ids.get(`${parent}/${name}`) as number;
  ids.delete(`${parent}/${name}`);
  ids.set(`${newParent}/${newName}`, id);
  nodes.set(id, { parent: newParent, name: newName });
}

function listing(names: string[], offset: number, room: number): Buffer {
  const records: Buffer[] = [];
  for (let at = offset, left = room; at < names.length; at++) {
    const name = Buffer.from(String(names[at]));
    const record = struct(24 + Math.ceil(name.length / 8) * 8, [ROOT, at + 1], [name.length]);
    name.copy(record, 24);
    left -= record.length;
    if (left < 0) break;
    records.push(record);
  }
  return Buffer.concat(records);
}

const long = (body: Buffer, at: number) => Number(body.readBigUInt64LE(at));
const OPERATIONS = {
  ...{ lookup: 1, forget: 2, getattr: 3, setattr: 4, readlink: 5, symlink: 6, mkdir: 9, unlink: 10, rmdir: 11 },
  ...{ rename: 12, open: 14, read: 15, write: 16, statfs: 17, release: 18, init: 26, opendir: 27, readdir: 28 },
  ...{ releasedir: 29, create: 35, interrupt: 36, batchForget: 42 },
};
const NOTHING = Buffer.alloc(0);

function answer(operation: number, id: number, body: Buffer): Buffer {
  const namesAt = (offset: number) => body.toString("utf8", offset).split("\0") as [string, string];
  switch (operation) {
    case OPERATIONS.init: {
      const BIG_WRITES = 32;
      return struct(64, [], [7, 26, 0, BIG_WRITES, 0, 1 << 17]);
    }
    case OPERATIONS.lookup:
      return entry(id, namesAt(0)[0]);
    case OPERATIONS.setattr:
    case OPERATIONS.getattr:
      if (operation === OPERATIONS.setattr) setAttributes(id, body);
      return Buffer.concat([struct(16, []), attributes(fs.lstatSync(pathOf(id)))]);
    case OPERATIONS.readlink:
      return fs.readlinkSync(pathOf(id), "buffer");
    case OPERATIONS.symlink:
      fs.symlinkSync(namesAt(0)[1], childPath(id, namesAt(0)[0]));
      return entry(id, namesAt(0)[0]);
    case OPERATIONS.mkdir:
      fs.mkdirSync(childPath(id, namesAt(8)[0]), body.readUInt32LE(0));
      return entry(id, namesAt(8)[0]);
    case OPERATIONS.unlink:
    case OPERATIONS.rmdir:
      (operation === OPERATIONS.rmdir ? fs.rmdirSync : fs.unlinkSync)(childPath(id, namesAt(0)[0]));
      ids.delete(`${id}/${namesAt(0)[0]}`);
      return NOTHING;
    case OPERATIONS.rename:
      rename(id, namesAt(8)[0], long(body, 0), namesAt(8)[1]);
      return NOTHING;
    case OPERATIONS.create: {
      const descriptor = fs.openSync(childPath(id, namesAt(16)[0]), body.readUInt32LE(0), body.readUInt32LE(4));
      return Buffer.concat([entry(id, namesAt(16)[0]), struct(16, [descriptor])]);
    }
    case OPERATIONS.open:
      return struct(16, [fs.openSync(pathOf(id), body.readUInt32LE(0))]);
    case OPERATIONS.read: {
      const bytes = Buffer.alloc(body.readUInt32LE(16));
      return bytes.subarray(0, fs.readSync(long(body, 0), bytes, 0, bytes.length, long(body, 8)));
    }
    case OPERATIONS.write:
      return struct(8, [], [fs.writeSync(long(body, 0), body, 40, body.readUInt32LE(16), long(body, 8))]);
    case OPERATIONS.release:
      fs.closeSync(long(body, 0));
      return NOTHING;
    case OPERATIONS.opendir:
      listings.set(++lastId, fs.readdirSync(pathOf(id)));
      return struct(16, [lastId]);
    case OPERATIONS.readdir:
      return listing(listings.get(long(body, 0)) ?? [], long(body, 8), body.readUInt32LE(16));
    case OPERATIONS.releasedir:
      listings.delete(long(body, 0));
      return NOTHING;
    case OPERATIONS.statfs:
      return struct(80, [0, 0, 0, 0, 0], [4096, 255]);
    default:
      throw Object.assign(new Error(`operation ${operation}`), { code: "ENOSYS" });
  }
}

const request = Buffer.alloc(1 << 18);
process.umask(0);
for (;;) {
  const length = fs.readSync(DEVICE, request);
  const operation = request.readUInt32LE(4);
  if ([OPERATIONS.forget, OPERATIONS.batchForget, OPERATIONS.interrupt].includes(operation)) continue;
  let [status, body]: [number, Buffer] = [0, NOTHING];
  try {
    body = answer(operation, long(request, 16), request.subarray(40, length));
  } catch (thrown) {
    status = -(constants.errno[thrown.code] ?? constants.errno.EIO);
  }
  fs.writeSync(DEVICE, Buffer.concat([struct(8, [], [16 + body.length, status]), request.subarray(8, 16), body]));
}
