// Draws the cards of items. Strings are appended as text, and so are never read as markup.

const MOST_UNFOLDED = 12;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

const counted = (number, one, many = `${one}s`) => (
  `${number.toLocaleString("en")} ${number === 1 ? one : many}`
);

function replyLine({ kind, text, notes }) {
  const tone = kind.result === "right" ? "right" : kind.isMiss ? "wrong" : "plain";
  return element("li", {},
    element("span", { className: `tag ${tone}` }, kind.result), " ",
    element("small", {}, kind.caption), " ",
    element("span", { className: "reply", dir: "auto" }, text),
    ...notes.map((note) => element("small", { className: "why", dir: "auto" }, note)));
}

function replyLists(replies, unfolded) {
  const list = (some) => element("ul", {}, ...some.map(replyLine));
  if (!replies.length) return [element("small", {}, "Not asked.")];
  if (replies.length <= unfolded) return [list(replies)];
  const rest = replies.slice(unfolded);
  const summary = counted(rest.length, ...(unfolded ? ["more reply", "more replies"] : ["reply", "replies"]));
  const folded = element("details", {}, element("summary", {}, summary));
  folded.addEventListener("toggle", () => folded.append(list(rest)), { once: true });
  return [list(replies.slice(0, unfolded)), folded];
}

// This markup is a task's item template, which escaped the item's own text as it was rendered.
const aboutItem = (markup) => element("div", { className: "about", innerHTML: markup ?? "" });

function itemCard(task, item, sides, unfolded) {
  const abouts = new Set(sides.map((side) => side.about).filter(Boolean));
  const isShared = abouts.size <= 1;
  const images = item.pictures.map((picture, at) => (
    element("img", { src: task.pictures[picture], alt: `Picture ${at + 1} of item ${item.id}` })
  ));
  const heading = aboutItem(isShared ? [...abouts][0] : "");
  heading.prepend(element("p", { className: "note" }, [item.id, ...item.facts].filter(Boolean).join(" · ")));
  const columns = sides.map((side) => element("div", { className: "side" },
    sides.length > 1 && element("h4", {}, side.name),
    !isShared && aboutItem(side.about),
    ...replyLists(side.replies, unfolded)));
  return element("article", { className: "card item", tabIndex: -1 },
    element("div", { className: images.length > 1 ? "strip" : "picture" }, ...images),
    heading,
    element("div", { className: "sides" }, ...columns));
}

function matchCards(task, filters, match) {
  // Narrow cards suit a whole set, but not replies that a reader has asked for.
  const hasRoom = task.runs.length === 1 && !filters.result;
  const isMany = hasRoom && match.length > 2;
  const isTwins = match.length === 2 && (task.hasPairs || hasRoom);
  const cards = match.map((member) => {
    const sides = sidesOf(task, filters, member, match);
    const isLong = sides.some((side) => side.replies.length > MOST_UNFOLDED / 2);
    return itemCard(task, member.item, sides, isMany && isLong ? 0 : MOST_UNFOLDED);
  });
  return element("div", { className: isMany ? "twins many" : isTwins ? "twins" : "" }, ...cards);
}
