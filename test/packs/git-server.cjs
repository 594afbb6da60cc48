/** Serves one repository over git's own protocol on the loopback. It prints its port, and logs each byte that it sends. */
const { spawn } = require("node:child_process");
const { appendFileSync } = require("node:fs");

const [repository, log] = process.argv.slice(2);
const server = require("node:net").createServer((socket) => {
  socket.on("error", () => socket.destroy());
  // The first packet names the service and the protocol's version.
  socket.once("data", () => {
    const git = spawn("git", ["upload-pack", repository], { env: { ...process.env, GIT_PROTOCOL: "version=2" } });
    git.stdin.on("error", () => socket.destroy());
    git.stdout.on("data", (bytes) => appendFileSync(log, bytes));
    socket.pipe(git.stdin);
    git.stdout.pipe(socket);
  });
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
