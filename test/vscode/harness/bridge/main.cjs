/** Runs the functions that a test sends, in the extension host. Each message is one line of JSON. */
const { connect } = require("node:net");
const { createInterface } = require("node:readline");
const { runInThisContext } = require("node:vm");
const vscode = require("vscode");

exports.activate = () => {
  const socket = connect(process.env.AGF_BRIDGE);
  const send = (message) => socket.write(`${JSON.stringify(message)}\n`);
  createInterface({ input: socket }).on("line", async (line) => {
    const { id, code, args } = JSON.parse(line);
    try {
      send({ id, value: await runInThisContext(`(${code})`)(vscode, ...args) });
    } catch (error) {
      send({ id, error: String(error?.stack ?? error) });
    }
  });
};
