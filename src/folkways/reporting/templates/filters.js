// The menus above the replies. Each is named after its key in the page's address.

const distinct = (values) => [...new Set(values)].filter(Boolean);
const words = (name) => name.replaceAll("_", " ");

function menu(name, label, choices, all = "all") {
  const options = choices.map((choice) => (
    Array.isArray(choice) ? new Option(...choice) : new Option(choice, choice)
  ));
  const select = element("select", { name, id: `filter-${name}` }, new Option(all, ""), ...options);
  return element("div", {}, element("label", { htmlFor: select.id }, label), select);
}

function resultsOf(task) {
  const canChange = task.runs.length > 1 || task.runs[0].conditions.length > 1;
  const found = distinct(task.kinds.map((kind) => kind.result)).sort();
  return distinct(["wrong", ...found, ...(canChange ? ["lost", "gained"] : [])]);
}

function menusOf(task) {
  const items = task.groups.flat();
  const runs = task.runs.map((run) => [run.name, run.number]);
  const menus = [
    menu("culture", words(task.culture), distinct(items.map((item) => item.culture)).sort()),
    menu("result", "result", resultsOf(task)),
  ];
  if (runs.length > 1) menus.push(menu("run", "model", runs, "any"), menu("against", "against", runs, "none"));
  for (const name of ["condition", "probe"]) {
    const choices = distinct(task.kinds.map((kind) => kind[name]));
    if (choices.length > 1) menus.push(menu(name, name, choices));
  }
  task.slices.forEach((name, at) => {
    const choices = distinct(items.map((item) => item.facts[at])).sort();
    const isWorthIt = name !== task.culture && choices.length > 1 && choices.length <= task.mostChoices;
    if (isWorthIt) menus.push(menu(`by.${name}`, words(name), choices));
  });
  return menus;
}

// Several countries, or a value that this task lacks, get an option for as long as they are chosen.
function showChoice(select, values) {
  select.querySelector(".passing")?.remove();
  const value = values.join(", ");
  if (![...select.options].some((option) => option.value === value)) {
    select.append(element("option", { className: "passing", value }, value));
  }
  select.value = value;
}

function meaningsOf(task, filters, general) {
  const conditions = Object.entries(task.conditions);
  const base = task.runs.length > 1 ? filters.against?.name : "the first condition";
  const terms = [
    isChange(filters.result) && ["Lost, gained", `scored below, or above, ${base} on the same item.`],
    task.hasPairs && ["Pairs", "both halves are shown if either matches."],
    conditions.length > 1 && ["Condition", general.condition],
    ...conditions.filter(([name, meaning]) => meaning && name === (filters.condition ?? name)),
    distinct(task.kinds.map((kind) => kind.probe)).length > 1 && ["Probe", general.probe],
  ];
  return terms.filter(Boolean).flatMap(([term, meaning]) => [element("dfn", {}, term), `: ${meaning} `]);
}
