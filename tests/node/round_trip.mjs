// Saves, loads, imports and reopens a world, and prints what each step leaves. The SQLite of
// better-sqlite3 has no progress handler, so SQL from a file that SQLite must run needs `trust`.
import Database from "better-sqlite3";
import { load } from "sqlite-ecs";

function connect(path) {
  const db = new Database(path);
  load(db);
  return db;
}

function show(db, step, sql) {
  try {
    db.exec(sql);
  } catch (error) {
    console.log(`${step}: ${error.message}`);
    return;
  }
  const { count, total } = db.prepare("SELECT count(*) AS count, sum(x) AS total FROM position").get();
  console.log(`${step}: ${count} at ${total}`);
}

let game = connect("game.db");
game.exec(`
  CREATE VIRTUAL TABLE position USING component(x REAL);
  CREATE VIRTUAL TABLE rock USING template(position);
  INSERT INTO rock(position_x) SELECT value FROM generate_series(1, 4);
  INSERT INTO ecs_systems(name, sql) VALUES ('move', 'UPDATE position SET x = x + :dt');
`);
show(game, "ticked", "SELECT ecs_tick(1)");
show(game, "saved", "SELECT ecs_save('save.db')");
game.close();

game = connect("game.db");
show(game, "reopened", "SELECT ecs_tick(1)");
game.close();

game = connect(":memory:");
show(game, "loaded", "SELECT ecs_load('save.db')");
show(game, "imported", "SELECT ecs_import('save.db')");
show(game, "ticked", "SELECT ecs_tick(1)");
game.exec(`
  INSERT INTO ecs_systems(name, sql) VALUES ('push',
    'UPDATE position SET x = x + (SELECT sum(value) FROM json_each(''[4, 6]''))');
  SELECT ecs_save('save.db');
`);
game.close();

game = connect(":memory:");
show(game, "untrusted", "SELECT ecs_load('save.db'); SELECT ecs_tick(1)");
show(game, "trusted", "SELECT ecs_config('trust', 1); SELECT ecs_tick(1)");
game.close();
