// The entities, as a tree by their parents, or as the list of those that match a search.
import { useEffect, useState } from "preact/hooks";
import { Pending } from "../widgets/feedback.tsx";
import { useLive } from "../world/polling.ts";
import { tablesOfKind, templatesBySpecificity } from "../world/schema.ts";
import { selectedEntity, selectEntity } from "../world/selection.ts";
import { identifier, literal, records } from "../world/sql.ts";

const PAGE = 50;
/** A reply has at most 1,000 rows, and one more than is shown tells that there are others. */
const MAX_LISTED = 950;
const TOP = 0;

interface Entity {
  entity: number;
  name: string | null;
  enabled: number;
  hasChildren: number;
  components: string;
}

/** A line of the tree: an entity, or the offer to list more of a parent's children. */
interface Line {
  id: string;
  parent: number;
  depth: number;
  entity?: Entity;
}

/** How many children to list of each parent that is open. */
type Limits = ReadonlyMap<number, number>;

const describe = (ids: string) => `
  SELECT e.entity, name, enabled, EXISTS (SELECT 1 FROM ecs_entities c WHERE c.parent = e.entity) AS hasChildren,
    (SELECT json_group_array(component) FROM ecs_entity_components c WHERE c.entity = e.entity) AS components
  FROM (${ids}) ids CROSS JOIN ecs_entities e ON e.entity = ids.entity`;

/** Matches an id, a part of a name, or a part of the name of a component or template. */
function sqlForMatches(search: string, limit: number): string {
  const wanted = search.toLowerCase();
  const named = `SELECT entity FROM ecs_entities WHERE name NOT NULL AND instr(lower(name), lower(${literal(search)}))`;
  const sources = [
    ...(/^#?\d{1,16}$/.test(search)
      ? [`SELECT entity FROM ecs_entities WHERE entity = ${search.replace("#", "")}`]
      : []),
    named,
    ...tablesOfKind("template", "component")
      .filter((table) => table.name.toLowerCase().includes(wanted))
      .slice(0, PAGE)
      .map((table) => `SELECT entity FROM ${identifier(table.name)}`),
  ];
  return `SELECT DISTINCT entity FROM (${sources.join(" UNION ALL ")}) LIMIT ${limit}`;
}

function sqlForChildren(parent: number, limit: number, search: string): string {
  if (parent === TOP && search) return sqlForMatches(search, limit);
  return `SELECT entity FROM ecs_entities WHERE parent ${parent === TOP ? "IS NULL" : `= ${parent}`} LIMIT ${limit}`;
}

function linesUnder(parent: number, children: Map<number, Entity[]>, limits: Limits, above = "", depth = 0): Line[] {
  const listed = children.get(parent) ?? [];
  const limit = limits.get(parent) ?? 0;
  const lines = listed.slice(0, limit).flatMap((entity) => {
    const id = `${above}-${entity.entity}`;
    return [{ id, parent, depth, entity }, ...linesUnder(entity.entity, children, limits, id, depth + 1)];
  });
  return limit && listed.length > limit ? [...lines, { id: `${above}-more`, parent, depth }] : lines;
}

function kindOf(entity: Entity): string {
  const components = JSON.parse(entity.components) as string[];
  return templatesBySpecificity().find(({ name }) => components.includes(name))?.name ?? components.join(", ");
}

function Tree({ search }: { search: string }) {
  const [limits, setLimits] = useState<Limits>(new Map([[TOP, PAGE]]));
  const [cursor, setCursor] = useState<string>();
  const live = useLive(
    [...limits].map(([parent, limit]) => describe(sqlForChildren(parent, limit + 1, search))).join(";"),
    (results) => new Map([...limits.keys()].map((parent, i) => [parent, records<Entity>(results[i])])),
    { seconds: 1, part: 0.06 },
  );
  const lines = live.value ? linesUnder(TOP, live.value, limits) : [];
  const place = Math.max(
    lines.findIndex((line) => line.id === cursor),
    0,
  );
  useEffect(() => document.getElementById(`entity${cursor}`)?.scrollIntoView({ block: "nearest" }), [cursor]);

  const setLimit = (parent: number, limit: number) =>
    setLimits(
      new Map(
        limit ? [...limits, [parent, Math.min(limit, MAX_LISTED)]] : [...limits].filter(([other]) => other !== parent),
      ),
    );
  const activate = (line: Line) => {
    setCursor(line.id);
    if (line.entity) selectEntity(line.entity.entity);
    else setLimit(line.parent, (limits.get(line.parent) ?? 0) + 2 * PAGE);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const line = lines[place];
    if (!line) return;
    const id = line.entity?.entity ?? NaN;
    const moveTo = (to: number) => () => setCursor((lines[to] ?? line).id);
    const action = {
      ArrowDown: moveTo(place + 1),
      ArrowUp: moveTo(place - 1),
      Home: moveTo(0),
      End: moveTo(lines.length - 1),
      ArrowRight: () => line.entity?.hasChildren && setLimit(id, limits.get(id) ?? PAGE),
      ArrowLeft: limits.has(id)
        ? () => setLimit(id, 0)
        : moveTo(lines.findLastIndex((other, i) => i < place && other.depth < line.depth)),
      Enter: () => activate(line),
      " ": () => activate(line),
    }[event.key];
    if (action) event.preventDefault();
    action?.();
  };

  return (
    <>
      <Pending live={live} />
      {live.value && !lines.length && (
        <p class="quiet">{search ? "No entity matches." : "The world has no entities."}</p>
      )}
      <ul
        class="scrolls tree"
        role="tree"
        aria-label="Entities"
        aria-busy={!live.isCurrent}
        aria-activedescendant={lines[place] && `entity${lines[place].id}`}
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        {lines.map((line, i) => {
          const { entity } = line;
          const isOpen = entity?.hasChildren ? limits.has(entity.entity) : undefined;
          const toggle = (event: Event) => {
            if (!entity || isOpen === undefined) return;
            event.stopPropagation();
            setLimit(entity.entity, isOpen ? 0 : PAGE);
          };
          return (
            <li
              key={line.id}
              id={`entity${line.id}`}
              role="treeitem"
              aria-level={line.depth + 1}
              aria-expanded={isOpen}
              aria-selected={entity !== undefined && entity.entity === selectedEntity.value}
              class={`${i === place ? "cursor" : ""} ${entity?.enabled ? "" : "quiet"}`}
              style={{ paddingLeft: 12 * line.depth }}
              onClick={() => activate(line)}
            >
              <span class="twisty" onClick={toggle} />
              <span class="label">
                {entity
                  ? (entity.name ?? kindOf(entity))
                  : limits.get(line.parent) === MAX_LISTED
                    ? "Search for the others"
                    : "Show more"}
              </span>{" "}
              <span class="quiet">{entity?.entity}</span>
            </li>
          );
        })}
      </ul>
    </>
  );
}

export function Entities() {
  const [search, setSearch] = useState("");
  return (
    <nav class="stack entities" aria-label="Entities">
      <input
        type="search"
        aria-label="Search entities"
        placeholder="Search"
        title="A name, an id or a component"
        onInput={(event) => setSearch(event.currentTarget.value.trim())}
      />
      <Tree key={search} search={search} />
    </nav>
  );
}
