import { test } from "node:test";

import { button, confirm, field, link, open, sees, turn } from "./page.js";

test("from a token and a URL to a pull request", async (t) => {
  const page = await open(t, "secrets");
  await button(page, "New secret").click();
  await field(page, "Name").fill("git");
  await field(page, "Value").fill(` ${process.env.GIT_TOKEN} `);
  await field(page, "Hosts").fill(process.env.GIT_HOST);
  await confirm(page, "Store");

  await link(page, "Sessions").click();
  await link(page, "New session").click();
  await field(page, "What should the agent do?").fill("@run echo two >> file");
  await page.getByRole("radio", { name: "A git repository" }).check();
  await field(page, "Repository URL").fill(process.env.GIT_URL);
  await field(page, "Token").selectOption("git");
  await button(page, "Start").click();
  await sees(page.locator(".panel .line.added"), "two");

  await button(page, "Push").click();
  await field(page, "Branch").fill("two");
  await field(page, "Commit message").fill("Count to two");
  await field(page, "Host").selectOption("Gitea");
  await confirm(page, "Push");
  await link(turn(page, 2), "Pull request #1").waitFor();
});
