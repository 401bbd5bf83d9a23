import asteroids from "../../../sql/asteroids.sql";
import arena from "../../../sql/playground/arena.sql";
import balls from "../../../sql/playground/balls.sql";
import flocking from "../../../sql/playground/flocking.sql";
import life from "../../../sql/playground/life.sql";
import rpg from "../../../sql/rpg.sql";
import type { Controls, ViewOptions } from "../view/view.tsx";
import { messageOf, notice, run } from "../world/client.ts";

export interface Example {
  id: string;
  name: string;
  rules: string;
  /** SQL that fills a new world, after the rules. */
  level?: string;
  ticksPerSecond?: number;
  view?: ViewOptions;
}

const shipControls: Controls = {
  help: "Click the world, then: ← and → turn, ↑ thrusts, and Space fires. Restart begins a new game.",
  keys: ["ArrowLeft", "ArrowRight", "ArrowUp", "Space"],
  onChange(held) {
    const is = (key: string) => Number(held.has(key));
    run(
      `UPDATE input SET turn = ${is("ArrowRight") - is("ArrowLeft")}, thrust = ${is("ArrowUp")}, fire = ${is("Space")}`,
    ).catch((error: unknown) => (notice.value = `Steering failed: ${messageOf(error)}`));
  },
};

const bounds = { left: 0, top: 0, right: 960, bottom: 600 };

export const examples: [Example, ...Example[]] = [
  {
    id: "asteroids",
    name: "Asteroids",
    rules: asteroids,
    view: { bounds, arrows: ["ship", "new_ship"], controls: shipControls },
  },
  { id: "flocking", name: "Flocking", rules: flocking, view: { bounds } },
  { id: "life", name: "Life", rules: life, ticksPerSecond: 20 },
  { id: "rpg", name: "RPG", rules: rpg, level: arena, ticksPerSecond: 30 },
  { id: "balls", name: "100,000 balls", rules: balls, view: { bounds } },
];
