// A world from Node. Install the packages sqlite-ecs and better-sqlite3 first.
import Database from "better-sqlite3";
import { load } from "sqlite-ecs";

const db = new Database(":memory:");
load(db);
db.exec(`
  CREATE VIRTUAL TABLE position USING component(x FLOAT32, y FLOAT32);
  CREATE VIRTUAL TABLE velocity USING component(dx FLOAT32, dy FLOAT32);
  CREATE VIRTUAL TABLE bird USING template(position, velocity(dy = 1));
  INSERT INTO ecs_systems(name, sql) VALUES ('fly',
    'UPDATE position SET x = x + v.dx * :dt, y = y + v.dy * :dt
     FROM velocity v WHERE v.entity = position.entity');
`);

// Ids are below 2^53, so they are ordinary numbers.
const spawn = db.prepare("SELECT ecs_spawn('bird', ?)").pluck();
for (let dx = 0; dx < 1000; dx++) spawn.get(JSON.stringify({ velocity: { dx } }));
db.prepare("SELECT ecs_tick(?, ?)").get(0.25, 8);

const { count, farthest } = db.prepare("SELECT count(*) AS count, max(x) AS farthest FROM position").get();
console.log(`${count} birds, the farthest at x = ${farthest}`);
db.close();
