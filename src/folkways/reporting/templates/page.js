// The address's fragment holds all that a reader has chosen, so links, reloading and Back work.

const CARDS_AT_ONCE = 200;
const find = (selector) => document.querySelector(selector);
const findAll = (selector) => [...document.querySelectorAll(selector)];
const form = find(".filters");
const boxes = findAll(".chooser input");
const packed = new Map(findAll("template[data-task]").map((held) => [held.dataset.task, held]));
const tasks = new Map();
let state, task, filters, matches, drawn;

function readAddress() {
  const fragment = location.hash.slice(1);
  state = new URLSearchParams(!fragment || fragment.includes("=") ? fragment : { at: fragment });
}

function writeAddress(place) {
  state.set("at", place);
  history.replaceState(null, "", `#${state}`);
}

function showCountries() {
  const chosen = state.getAll("culture").filter((name) => boxes.some((box) => box.value === name));
  for (const box of boxes) box.checked = chosen.includes(box.value);
  for (const part of findAll("[data-culture]")) {
    const isChosen = chosen.includes(part.dataset.culture);
    part.hidden = chosen.length > 0 && !isChosen;
    if (part.matches("details")) part.open = isChosen || (!chosen.length && boxes.length <= 3);
  }
  if (boxes.length) find(".chosen").hidden = !chosen.length;
}

function showMenus() {
  const name = packed.has(state.get("task")) ? state.get("task") : [...packed.keys()][0];
  if (!tasks.has(name)) tasks.set(name, unpack(packed.get(name).content.textContent));
  if (task !== tasks.get(name)) {
    task = tasks.get(name);
    find(".filters .own").replaceChildren(...menusOf(task));
  }
  find("#task").value = name;
  find("#search").value = state.get("search") ?? "";
  for (const select of findAll(".own select")) showChoice(select, state.getAll(select.name));
}

function showMore(most) {
  const cards = find(".cards");
  while (drawn.matches < matches.length && drawn.items < most) {
    const match = matches[drawn.matches++];
    cards.append(matchCards(task, filters, match));
    drawn.items += match.length;
  }
  const members = matches.flat();
  const hits = members.reduce((sum, member) => sum + member.hits.length, 0);
  find(".shown").textContent = members.length
    ? `Showing ${drawn.items.toLocaleString("en")} of ${counted(members.length, "item")}, `
      + `with ${counted(hits, "matching reply", "matching replies")} in all.`
    : "No reply matches these filters.";
  find(".more").hidden = drawn.matches === matches.length;
}

function show() {
  showCountries();
  showMenus();
  filters = readFilters(task, state);
  matches = findMatches(task, filters);
  drawn = { matches: 0, items: 0 };
  find(".cards").replaceChildren();
  showMore(Number(state.get("show")) || CARDS_AT_ONCE);
  find("#meanings").replaceChildren(...meaningsOf(task, filters, find("#meanings").dataset));
  const lacking = task.lacksPictures && "Some items have no picture here. Those with a miss got theirs first.";
  const leftOut = [task.leftOut, lacking].filter(Boolean).join(" ");
  Object.assign(find(".left-out"), { textContent: leftOut, hidden: !leftOut });
}

function choose(name, values, place) {
  state.delete("show");
  state.delete(name);
  for (const value of values.filter(Boolean)) state.append(name, value);
  writeAddress(place);
  show();
}

function keepOnly(...names) {
  state = new URLSearchParams([...state].filter(([name]) => names.includes(name)));
}

function goToPlace() {
  const place = document.getElementById(state.get("at"));
  if (!place) return;
  for (let outer = place; (outer = outer.parentElement.closest("details")); ) outer.open = true;
  place.tabIndex = -1;
  place.focus({ preventScroll: true });
  place.scrollIntoView();
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target }) => {
  if (target.name === "task") keepOnly("culture", "result", "search");
  choose(target.name, [target.value], "replies");
});
form.querySelector("button").addEventListener("click", () => {
  keepOnly("task");
  choose("search", [], "replies");
});
find(".chooser")?.addEventListener("input", () => {
  choose("culture", boxes.filter((box) => box.checked).map((box) => box.value), "countries");
});
find(".chosen button")?.addEventListener("click", () => {
  choose("culture", [], "countries");
  boxes[0].focus();
});
for (const button of findAll(".more button")) {
  button.addEventListener("click", () => {
    const next = drawn.items;
    showMore(button.value === "all" ? Infinity : drawn.items + CARDS_AT_ONCE);
    state.set("show", drawn.items);
    writeAddress("replies");
    findAll(".cards .item")[next].focus();
  });
}

// A link to replies sets every filter. A link to a part of the page keeps them.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  const fragment = link?.hash.slice(1);
  if (!fragment || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const setsFilters = fragment.includes("=");
  if (setsFilters) state = new URLSearchParams(fragment);
  else state.set("at", fragment);
  history.replaceState({ link: [...document.links].indexOf(link) }, "");
  history.pushState(null, "", `#${state}`);
  if (setsFilters) show();
  goToPlace();
});

// On Back and on reloading, the browser itself returns to where the reader was.
addEventListener("popstate", (event) => {
  readAddress();
  show();
  document.links[event.state?.link]?.focus({ preventScroll: true });
});
readAddress();
show();
if (performance.getEntriesByType("navigation")[0]?.type === "navigate") goToPlace();
