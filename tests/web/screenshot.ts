// The README's picture: the RPG, wound back to just before a hero was hurt.
import { expect, test } from "./fixtures.ts";
import { root } from "./programs.ts";

test.use({ colorScheme: "dark" });

test("the playground", async ({ app, playground }) => {
  await app.page.goto(`${playground}#example=rpg`);
  await app.entity("Warrior").click();
  await app.showTab("Systems");
  await app.button("bleed").click();
  await expect.poll(() => app.readTick()).toBeGreaterThan(200);
  await app.button("Pause").click();
  await app.field("Field to trace").selectOption("health.hp");
  await app.page
    .getByRole("region", { name: "Trace" })
    .getByRole("button", { name: "changed by bleed" })
    .first()
    .click();
  await app.page.waitForTimeout(1000);
  await app.page.screenshot({ path: `${root}/docs/images/playground.png` });
});
