import { attach, clipboardOf } from "../room/support.ts";
import { expect } from "../support/test.ts";
import { install } from "./agent.ts";
import { testIn } from "./confined.ts";

testIn("sandbox").for([
  ["sandbox", false],
  ["host", true],
])("a pane in %s, and a shell split off from it, write the clipboard: %s", async ([mode, isWritten], { world }) => {
  install(world);
  await world.json("agents", "claude", "-w", "t", "--isolation", mode, "--detach");
  const client = await attach(world);
  const copyIn = async (address, text) => {
    await client.send(address, `printf '\\033]52;c;${btoa(text)}\\007%s-%s\\n' copied ${text}`);
    await client.sees(`copied-${text}`);
    return client.output.includes(clipboardOf(text));
  };
  await client.sees("claude waits");
  expect(await copyIn("@claude#t", "agent")).toBe(isWritten);
  client.command("-");
  await expect.poll(client.focused).toBe("term");
  expect(await copyIn("@term#t", "shell")).toBe(isWritten);
  await world.json("server", "stop");
});

testIn("sandbox")("a confined shell or popup gets nothing of the attached client's login", async ({ world }) => {
  install(world);
  world.config('[isolation]\npass-env = ["DISPLAY"]');
  await world.sh("DISPLAY=:1 rimz agents claude -w t --isolation sandbox --detach");
  const commands = { g: 'echo "popup has $DISPLAY ${SSH_AUTH_SOCK-none} $(ls ~/secret 2>&1 > /dev/null | wc -l)"' };
  world.write("home/secret", "");
  const client = await attach(world, { env: { DISPLAY: ":2", SSH_AUTH_SOCK: "/agent" }, settings: { commands } });
  client.command('-echo "has $DISPLAY ${SSH_AUTH_SOCK-none}"\r');
  await client.sees("has :1 none");
  client.command("g");
  await client.sees("│popup has :1 none 1");
  await world.json("server", "stop");
});
