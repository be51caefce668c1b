import { once } from "node:events";
import { createServer } from "node:net";
import { expect } from "vitest";
import { findProgram } from "../../src/base/files.ts";

async function listening() {
  const server = createServer((socket) => socket.on("error", () => {})).listen(0, "127.0.0.1");
  await once(server, "listening");
  return server;
}

/** `box` is an sshd of this world's with a home of its own, and `mute` never greets. */
export async function startHosts(world) {
  const [ssh, sshd] = [findProgram("ssh"), findProgram("sshd", `${process.env.PATH}:/usr/sbin`)];
  if (!ssh || !sshd) world.skip("needs ssh and sshd");
  const [spare, mute] = [await listening(), await listening()];
  const { port } = spare.address();
  await once(spare.close(), "close");
  const { root, env } = world;
  await world.sh(`cd $ROOT; for key in host user; do ssh-keygen -q -t ed25519 -N '' -f $key.key; done
    mkdir far-home; cp home/.gitconfig far-home; echo 'echo welcome >&2' > far-home/.bashrc`);
  world.write(
    "sshd_config",
    `ListenAddress 127.0.0.1:${port}\nHostKey ${root}/host.key\nAuthorizedKeysFile ${root}/user.key.pub
     PidFile none\nStrictModes no\nUsePAM no\nPermitUserRC no\nPasswordAuthentication no
     SetEnv HOME=${root}/far-home ROOT=${root} "PATH=${env.PATH}" LANG=C.UTF-8\n`,
  );
  world.write(
    "ssh_config",
    `Host mute\nPort ${mute.address().port}\nHost *\nHostName 127.0.0.1\nPort ${port}\nIdentityFile ${root}/user.key
     IdentitiesOnly yes\nIdentityAgent none\nUserKnownHostsFile ${root}/known_hosts\nStrictHostKeyChecking accept-new\n`,
  );
  // ssh finds its config by the password file, whatever HOME says.
  world.program("ssh", `#!/bin/sh\nexec ${ssh} -F ${root}/ssh_config "$@"\n`);
  const server = world.run(sshd, ["-D", "-e", "-f", `${root}/sshd_config`]);
  await expect.poll(async () => (await world.run(`${root}/bin/ssh`, ["box", "true"])).exitCode).toBe(0);
  return { [Symbol.dispose]: () => void (mute.close(), server.kill()) };
}
