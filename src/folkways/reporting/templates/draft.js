const form = document.querySelector("form");
const units = [...document.querySelectorAll(".unit")];
const fold = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const texts = units.map((unit) => fold(unit.textContent));
const total = document.querySelectorAll(".item").length;

// A pair or a set stays whole if any of its items fits.
function filter() {
  const chosen = [...form.querySelectorAll("select")].filter((menu) => menu.value);
  const search = fold(form.querySelector("input").value.trim());
  const fits = (item) => chosen.every((menu) => item.dataset[menu.name] === menu.value);
  let shown = 0;
  units.forEach((unit, at) => {
    unit.hidden = !(texts[at].includes(search) && [...unit.children].some(fits));
    if (!unit.hidden) shown += unit.children.length;
  });
  document.querySelector(".shown").textContent = `Showing ${shown} of ${total}`;
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
// On Back, the browser puts the choices in only after this script has run.
addEventListener("pageshow", () => setTimeout(filter));
filter();
