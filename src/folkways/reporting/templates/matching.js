// Which items and replies the filters select. replies.py packs what `unpack` reads.

function unpack(text) {
  const task = JSON.parse(text);
  task.kinds = task.kinds.map(([probe, condition, result, isMiss, score, caption]) => (
    { probe, condition, result, isMiss, score, caption }
  ));
  task.groups = task.groups.map((group) => group.map(([id, [culture, ...facts], pictures, runs]) => {
    for (const [number, [about, replies]] of Object.entries(runs)) {
      runs[number] = {
        about: task.texts[about],
        replies: replies.map(([kind, text, ...notes]) => ({ kind: task.kinds[kind], text, notes })),
      };
    }
    return { id, culture, facts, pictures, runs };
  }));
  return task;
}

const fold = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const ENTITIES = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&#34;": '"', "&#39;": "'" };

function searchedText(item) {
  item.searched ??= fold([
    item.id,
    ...item.facts,
    ...Object.values(item.runs).flatMap(({ about, replies }) => [
      about.replace(/<[^>]*>/g, "").replace(/&#?\w+;/g, (entity) => ENTITIES[entity] ?? entity),
      ...replies.flatMap((reply) => [reply.text, ...reply.notes]),
    ]),
  ].join("\n"));
  return item.searched;
}

const isChange = (result) => result === "lost" || result === "gained";
const cellOf = (probe, condition) => `${probe}\n${condition}`;
const repliesOf = (item, run) => item.runs[run.number]?.replies ?? [];

function hasResult(kind, result) {
  if (result === "wrong") return kind.isMiss;
  if (result === "refused") return kind.result === "refused" || kind.result === "blocked";
  return !result || kind.result === result;
}

function meanScore(replies, probe, condition) {
  const scores = replies
    .filter(({ kind }) => kind.probe === probe && kind.condition === condition && kind.score !== null)
    .map(({ kind }) => kind.score);
  return scores.reduce((sum, score) => sum + score, 0) / scores.length;
}

function readFilters(task, state) {
  const runNamed = (name) => task.runs.find((run) => run.number === state.get(name));
  const [probe, condition, result] = ["probe", "condition", "result"].map((name) => state.get(name));
  const run = runNamed("run");
  const against = runNamed("against") ?? (isChange(result) ? task.runs[0] : undefined);
  const others = task.runs.filter((other) => other !== against);
  return {
    probe, condition, result, run, against,
    subjects: run ? [run] : isChange(result) && others.length ? others : task.runs,
    cultures: state.getAll("culture"),
    facts: task.slices.map((name) => state.get(`by.${name}`)),
    search: fold(state.get("search") ?? "").trim(),
  };
}

// A run is set against another under the same condition, and against itself under its first.
function baseCondition(run, against, condition) {
  return run !== against && against.conditions.includes(condition) ? condition : against.conditions[0];
}

function hasChanged(item, run, { probe, condition }, { against, result }) {
  const before = meanScore(repliesOf(item, against), probe, baseCondition(run, against, condition));
  const change = meanScore(repliesOf(item, run), probe, condition) - before;
  return (result === "lost" ? -change : change) > 1e-9;
}

// Returns the item's replies that the filters ask for, each with its run.
function hitsIn(item, filters) {
  const { cultures, facts, search, probe, condition, result } = filters;
  if (cultures.length && !cultures.includes(item.culture)) return [];
  if (facts.some((wanted, at) => wanted && wanted !== item.facts[at])) return [];
  if (search && !searchedText(item).includes(search)) return [];
  const hits = [];
  for (const run of filters.subjects) {
    for (const reply of repliesOf(item, run)) {
      const { kind } = reply;
      if ((probe && kind.probe !== probe) || (condition && kind.condition !== condition)) continue;
      const isHit = isChange(result) ? hasChanged(item, run, kind, filters) : hasResult(kind, result);
      if (isHit) hits.push({ run, reply });
    }
  }
  return hits;
}

// A match is a group's items that have a hit. A pair stays whole.
function findMatches(task, filters) {
  const matches = [];
  for (const group of task.groups) {
    const found = group.map((item) => ({ item, hits: hitsIn(item, filters) }));
    const hit = found.filter(({ hits }) => hits.length);
    if (hit.length) matches.push(task.hasPairs ? found : hit);
  }
  return matches;
}

// Returns an item's columns: for each model its hits, or else what it said to the same requests.
function sidesOf(task, filters, { item, hits }, match) {
  const { run: chosen, against } = filters;
  const asked = match.flatMap((member) => member.hits);
  const cells = new Set(asked.map(({ reply: { kind } }) => cellOf(kind.probe, kind.condition)));
  const baseCells = new Set(against && asked.map(({ run, reply: { kind } }) => (
    cellOf(kind.probe, baseCondition(run, against, kind.condition))
  )));
  const side = (run, name, wanted, own) => {
    const inCells = ({ kind }) => wanted.has(cellOf(kind.probe, kind.condition));
    const replies = own.length ? own : repliesOf(item, run).filter(inCells);
    return { name, about: item.runs[run.number]?.about, replies };
  };
  const ownSide = (run, name = run.name) => (
    side(run, name, cells, hits.filter((hit) => hit.run === run).map((hit) => hit.reply))
  );
  if (!against) return task.runs.map((run) => ownSide(run));
  if (filters.subjects.length === 1 && filters.subjects[0] === against) {
    const other = filters.condition ?? "other conditions";
    return [side(against, against.conditions[0], baseCells, []), ownSide(against, other)];
  }
  const others = chosen ? [chosen] : task.runs.filter((run) => run !== against);
  return [side(against, against.name, baseCells, []), ...others.map((run) => ownSide(run))];
}
