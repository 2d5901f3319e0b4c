// Added to a page, it visits every function, view and rewrite and clicks every node. It then
// replaces the page by a report, as JSON spelled in hexadecimal.
const report = { errors: [], functions: [], title: document.title, elements: [] };
addEventListener("error", ({ message }) => report.errors.push(message));
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const texts = (selector, within) => all(selector, within).map((element) => element.textContent);

function go(changes) {
  history.replaceState(null, "", `#${new URLSearchParams(changes)}`);
  dispatchEvent(new HashChangeEvent("hashchange"));
}

function countOverlaps() {
  let count = 0;
  for (const picture of all("main svg")) {
    const boxes = all(".node > rect", picture).map((box) => box.getBoundingClientRect());
    for (const [i, a] of boxes.entries())
      count += boxes.slice(0, i).filter((b) =>
        a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom).length;
  }
  return count;
}

function describeView() {
  const view = { text: document.querySelector("main").textContent, overlaps: countOverlaps() };
  view.wires = [...new Set(all("main .wire").map((wire) => wire.classList[1]))].sort();
  view.nodes = all("main .node").map((node) => {
    node.dispatchEvent(new MouseEvent("click"));
    return { lines: texts("text:not(.slot)", node), hue: node.getAttribute("style"),
      rules: all(".details .rule-card h3").map((heading) => heading.lastChild.textContent) };
  });
  for (const operand of all("main .link")) operand.dispatchEvent(new MouseEvent("click"));
  report.elements = [...new Set([...report.elements, ...all("body *").map(({ localName }) => localName)])];
  return view;
}

function walkRewrites() {
  const steps = [];
  for (let last; last !== location.hash; ) {
    last = location.hash;
    steps.push({ rule: document.querySelector(".rule-card h3").lastChild.textContent,
      place: texts(".rule-card p")[0], before: texts(".old .name"), after: texts(".new .name") });
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true }));
    dispatchEvent(new HashChangeEvent("hashchange"));
  }
  return steps;
}

for (const number of all("script.function").keys()) {
  go({ function: number });
  const tabs = all(".tabs a").map((tab) => tab.firstChild.textContent);
  const seen = { name: texts(".tabs h2")[0], tabs };
  for (const view of tabs) {
    go({ function: number, view });
    seen[view] = view === "rewrites" ? walkRewrites() : describeView();
  }
  report.functions.push(seen);
}
report.scripts = all("script:not([type])").length;
document.body.textContent = "REPORT " +
  [...new TextEncoder().encode(JSON.stringify(report))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
