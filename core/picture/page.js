// The page: it reads the events that history.h describes, and has a view for each stage, the cover,
// the rewrites and the assembly. The part of the address after # says which is shown.

const CARD_SIZE = 80; // nodes; a longer block goes on in another card
const DRAWN_AT_ONCE = 2000; // nodes
const LISTED = 150; // rewrites on each side of the one at hand
const GOLDEN_ANGLE = 180 * (3 - Math.sqrt(5)); // hues that are this far apart never repeat
const MOST_FUNCTIONS = 2000; // in the list at once

const index = JSON.parse(document.getElementById("index").textContent);
const sources = document.querySelectorAll("script.function");
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// Reading

function readNodes(rows) {
  const nodes = new Map();
  for (const [id, name, detail, types, traits] of rows) {
    const isEdge = !!(traits & 8);
    nodes.set(id, {
      id, name: index.strings[name], types: index.strings[types],
      detail: isEdge ? "" : index.strings[detail], target: isEdge ? detail : undefined,
      isEffect: !!(traits & 1), isLiteral: !!(traits & 2) && !isEdge, isInstruction: !!(traits & 4), isEdge,
    });
  }
  for (const row of rows) {
    nodes.get(row[0]).operands = row.slice(5).map((operand) => {
      const [id, result, isGlue] = Array.isArray(operand) ? operand : [operand, 0, 0];
      return { node: nodes.get(id), result, isGlue };
    });
  }
  return nodes;
}

// Numbers nodes and blocks as `--emit dag` does. A pure node lies in the first block that needs it.
function readGraph(event) {
  const nodes = readNodes(event.nodes);
  const blocks = event.blocks.map(([id, name, params, effects], place) =>
    ({ id, label: `bb${place}`, name: index.strings[name], params, last: effects.at(-1), nodes: [] }));
  let number = 0, place = 0;
  for (const node of nodes.values()) {
    if (!node.isLiteral && !node.isEdge) node.label = `t${++number}`;
    if (!node.isLiteral) blocks[place].nodes.push(node);
    if (node.id === blocks[place].last) place++;
  }
  return { nodes, blocks, size: number, blockOf: new Map(blocks.map((block) => [block.id, block])) };
}

function readFunction(number) {
  const history = { number, graphs: new Map(), steps: [], selection: [] };
  let last;
  for (const event of JSON.parse(sources[number].textContent)) {
    if (event.stage) {
      history.graphs.set(event.stage, (last = event));
    } else if (event.moved) {
      Object.assign(history, { moved: event.moved, unselected: last });
      history.selection = history.steps.filter((step) => step.after === last);
    } else {
      history.steps.push(Object.assign(event, { number: history.steps.length, after: last }));
    }
  }
  return history;
}

// A cover is a rewrite of `select`, with those that selected what it made.
function findCovers({ selection }, graph) {
  const byRoot = new Map(), byMade = new Map(), byCovered = new Map();
  for (const step of selection) {
    let cover = byRoot.get(step.root) ?? byMade.get(step.root);
    if (!cover) {
      cover = { hue: (byRoot.size * GOLDEN_ANGLE + 205) % 360, steps: [], instructions: [], needs: new Set() };
      byRoot.set(step.root, cover);
    }
    const nodes = readNodes(step.nodes);
    cover.steps.push(step);
    for (const node of step.made.map((id) => nodes.get(id))) {
      if (node.isInstruction) cover.instructions.unshift(node.name);
      if (!graph.nodes.has(node.id) && !byMade.has(node.id)) byMade.set(node.id, cover);
      for (const operand of node.operands) cover.needs.add(operand.node.id);
    }
    for (const id of step.covered) {
      if (!byCovered.has(id)) byCovered.set(id, []);
      byCovered.get(id)[id === step.root ? "unshift" : "push"](cover);
    }
  }
  return { byRoot, byMade, byCovered };
}

// Parts of the page

const state = { function: 0, view: "", step: 0 };
const address = (changes) => `#${new URLSearchParams({ ...state, ...changes })}`;
const link = (changes, kind, ...children) => html("a", { href: address(changes), class: kind }, children);

const tabs = html("nav", { class: "tabs" });
const content = html("main", {});
const details = html("aside", { class: "details" });
const functionList = html("div", { class: "list" });
const filter = html("input", { type: "search", placeholder: plural(sources.length, "function"), oninput: listFunctions });

function listFunctions() {
  const found = [...index.functions.entries()].filter(([, name]) => name.includes(filter.value));
  functionList.replaceChildren(...found.slice(0, MOST_FUNCTIONS).map(([number, name]) =>
    link({ function: number, step: 0 }, number === state.function ? "current" : "", name)));
  if (found.length > MOST_FUNCTIONS) functionList.append(html("p", {}, "Type a name to find the others."));
}

function ruleCard(step, isLinked) {
  const { name, file, line, stage, text } = index.rules[step.rule];
  return html("section", { class: "rule-card" },
    html("h3", {}, html("span", { class: `badge ${stage}` }, stage), name),
    html("p", {}, line ? `${file}:${line}` : file),
    html("pre", {}, text),
    isLinked && link({ view: "rewrites", step: step.number }, "", `Rewrite ${step.number + 1} \u2192`));
}

const LEGEND = [["value", "value"], ["chain", "chain: the order of side effects"], ["glue", "glue: condition flags"]];

function legend(summary, hint) {
  return [html("h2", {}, summary), html("p", {}, hint), LEGEND.map(([kind, words]) => html("p", {},
    svg("svg", { width: 36, height: 10 }, svg("path", { class: `wire ${kind}`, d: "M0,5h28" })), words))];
}

// Views

// The cards of a large function are drawn when they come into sight. They stand in one column, so
// that drawing one does not move the others about.
function showGraph(graph, extras, hint) {
  const cardOf = new Map();
  const about = legend(`${plural(graph.size, "node")} in ${plural(graph.blocks.length, "block")}`, hint);
  const scene = {
    hasChain: true,
    isSpelled: (node) => node.isLiteral,
    spell: (node) => node.label ?? (node.isEdge ? graph.blockOf.get(node.target).label : node.name),
    kind: (node) => node.isEdge && "edge",
    lines: (node) => node.isEdge ? [[`\u2192 ${graph.blockOf.get(node.target).label}`, "name"]] : [
      [node.name, "name"], [node.detail, "note"], [`${node.label ? `${node.label}: ` : ""}${node.types}`, "note"],
      ...(extras.tags?.(node) ?? [])],
    choose(node, element) {
      if (node.isEdge) return scene.follow(node);
      content.querySelector(".chosen")?.classList.remove("chosen");
      element.classList.add("chosen");
      const operands = node.operands.map(({ node: from, result }) => scene.spell(from) + (result ? `:${result}` : ""));
      details.replaceChildren();
      fill(details, {}, [about, html("pre", {},
        `${node.label ?? ""}: ${node.types} = ${node.name}${node.detail} ${operands.join(", ")}`),
        (extras.steps?.(node) ?? []).slice(0, LISTED).map((step) => ruleCard(step, true))]);
    },
    follow(from) {
      const node = from.isEdge ? graph.blockOf.get(from.target).nodes[0] : from;
      const { element } = cardOf.get(node).draw().get(node);
      element.scrollIntoView({ block: "center", inline: "center" });
      if (!node.isEdge) scene.choose(node, element);
    },
    ...extras.scene,
  };
  const watcher = new IntersectionObserver((entries) => {
    for (const { isIntersecting, target } of entries) if (isIntersecting) target.draw();
  }, { root: content, rootMargin: "600px" });
  const cards = graph.blocks.flatMap((block) => {
    const count = Math.ceil(block.nodes.length / CARD_SIZE);
    return Array.from({ length: count }, (_, part) => {
      const nodes = block.nodes.slice(part * CARD_SIZE, (part + 1) * CARD_SIZE);
      const canvas = html("div", { class: "canvas", style: `min-height:${40 * nodes.length}px;min-width:240px` });
      const card = html("section", { class: "card" },
        html("h3", {}, block.label, html("span", {}, block.name, count > 1 && ` (${part + 1} of ${count})`)), canvas);
      let drawn;
      card.draw = () => {
        if (drawn) return drawn;
        const drawing = drawNodes(extras.widen?.(nodes) ?? nodes, scene);
        canvas.removeAttribute("style");
        canvas.append(drawing.picture);
        return (drawn = drawing.drawn);
      };
      for (const node of nodes) cardOf.set(node, card);
      return card;
    });
  });
  const isLarge = graph.size > DRAWN_AT_ONCE;
  fill(content, { class: isLarge ? "cards column" : "cards" }, cards);
  fill(details, {}, about);
  for (const card of cards) isLarge ? watcher.observe(card) : card.draw();
}

function showStage(history, stage) {
  const graph = readGraph(history.graphs.get(stage));
  if (stage !== "select" || !history.moved) return showGraph(graph, {}, "Click a node, a jump or a blue operand.");
  const { byMade } = findCovers(history, readGraph(history.unselected));
  const makers = new Map();
  for (let i = 0; i < history.moved.length; i += 2) makers.set(history.moved[i + 1], byMade.get(history.moved[i]));
  showGraph(graph, {
    steps: (node) => makers.get(node.id)?.steps,
    scene: { hues: (node) => (makers.get(node.id) ? [makers.get(node.id).hue] : []) },
  }, "Each instruction has the colour of the nodes that it covers. Click it for its rule.");
}

function showCover(history) {
  const graph = readGraph(history.unselected);
  const { byRoot, byCovered } = findCovers(history, graph);
  const coversOf = (node) => byCovered.get(node.id) ?? [];
  // A literal is a node of its own where it takes an instruction.
  const isSpelled = (node, user) => node.isLiteral && !(byRoot.has(node.id) &&
    (!coversOf(user).length || coversOf(user).some((cover) => cover.needs.has(node.id))));
  showGraph(graph, {
    steps: (node) => coversOf(node).flatMap((cover) => cover.steps),
    widen: (nodes) => [...new Set(nodes.flatMap((user) => [
      ...user.operands.map(({ node }) => node).filter((node) => node.isLiteral && !isSpelled(node, user)), user]))],
    tags(node) {
      const cover = byRoot.get(node.id);
      if (!cover) return [];
      const made = cover.instructions.join(" ") || "no instruction", { name } = index.rules[cover.steps[0].rule];
      return [[`\u21d2 ${made}`, "tag"], [name === made ? "" : `by ${name}`, "note"]];
    },
    scene: { isSpelled, hues: (node) => coversOf(node).map((cover) => cover.hue) },
  }, "Nodes of one colour are covered together, by the instructions named in the lowest. Click them for the rule.");
}

// Returns the part of a rewrite that these nodes reach, operands first.
function reach(ends, inner) {
  const order = new Set();
  const visit = (node) => {
    if (order.has(node)) return;
    if (inner.has(node.id)) for (const { node: operand } of node.operands) if (!operand.isLiteral) visit(operand);
    order.add(node);
  };
  ends.forEach(visit);
  return [...order];
}

function drawRewrite(step) {
  const nodes = readNodes(step.nodes), letters = new Map();
  const inner = new Set([...step.covered, ...step.made]);
  const letter = (node) => letters.get(node) ?? letters.set(node, `#${letters.size + 1}`).get(node);
  const side = (title, kind, ends, own) => html("section", { class: "card" }, html("h3", {}, title),
    html("div", { class: "canvas" }, !ends.length ? html("p", {}, "nothing") :
      drawNodes(reach(ends.map((id) => nodes.get(id)), inner), {
        isSpelled: (node) => node.isLiteral,
        spell: (node) => node.name,
        kind: (node) => (own.includes(node.id) ? kind : "given"),
        lines: (node) => inner.has(node.id) || node.isLiteral
          ? [[node.name, "name"], [node.detail, "note"], [node.types, "note"]]
          : [[`${letter(node)} ${node.name}`, "name"], [node.types, "note"]],
      }).picture));
  return html("div", { class: "sides" }, side("before", "old", [step.root], step.covered),
    html("div", { class: "arrow" }, "\u2192"), side("after", "new", step.results, step.made));
}

function showRewrites({ steps }) {
  const step = steps[state.step];
  const slider = html("input", { type: "range", min: 0, max: steps.length - 1, value: state.step,
    "aria-label": "rewrite", onchange: () => walkTo(+slider.value) });
  fill(content, { class: "walk" }, [
    html("div", { class: "controls" },
      html("button", { onclick: () => walkTo(state.step - 1) }, "\u2190 previous"),
      html("button", { onclick: () => walkTo(state.step + 1) }, "next \u2192"),
      slider, html("span", {}, `${state.step + 1} of ${steps.length}`)),
    ruleCard(step), drawRewrite(step)]);
  details.append(html("div", { class: "list" }, steps.slice(Math.max(0, state.step - LISTED), state.step + LISTED)
    .map(({ number, rule }) => link({ step: number }, number === state.step ? "current" : "",
      html("span", { class: `badge ${index.rules[rule].stage}` }, `${number + 1}`), index.rules[rule].name))));
  details.querySelector(".current").scrollIntoView({ block: "center" });
}

// The module's assembly is one text, which opens at the function's label.
function showAssembly() {
  const name = index.functions[state.function], text = index.assembly;
  const at = Math.max(text.indexOf(`\n${name}:`), text.indexOf(`\n"${name}":`)) + 1;
  const own = html("span", {}, text.slice(at));
  fill(content, { class: "assembly" }, [html("pre", {}, text.slice(0, at), own)]);
  content.scrollTop = at && own.offsetTop - content.offsetTop - 80;
}

function viewsOf(history) {
  const views = new Map();
  for (const stage of history.graphs.keys()) {
    if (stage === "select" && history.moved) views.set("cover", showCover);
    views.set(stage, showStage);
  }
  if (history.steps.length) views.set("rewrites", showRewrites);
  if (index.assembly) views.set("assembly", showAssembly);
  return views;
}

// Moving about

let current;

function walkTo(step) {
  if (state.view === "rewrites" && current.steps[step]) location.replace(address({ step }));
}

function show() {
  const asked = new URLSearchParams(location.hash.slice(1));
  state.function = sources[+asked.get("function")] ? +asked.get("function") : 0;
  if (current?.number !== state.function) current = readFunction(state.function);
  const views = viewsOf(current);
  state.view = [asked.get("view"), "cover", [...current.graphs.keys()].at(-1)].find((view) => views.has(view));
  state.step = current.steps[+asked.get("step")] ? +asked.get("step") : 0;
  tabs.replaceChildren(html("h2", {}, index.functions[state.function]), ...[...views.keys()].map((view) =>
    link({ view }, view === state.view ? "current" : "", view,
      view === "rewrites" && html("span", {}, `${current.steps.length}`))));
  listFunctions();
  functionList.querySelector(".current")?.scrollIntoView({ block: "nearest" });
  content.replaceChildren();
  details.replaceChildren();
  content.scrollTo(0, 0);
  views.get(state.view)(current, state.view);
}

document.title = `${index.source} \u2013 rewrite`;
fill(document.body, {}, [
  html("header", {}, html("h1", {}, index.source), tabs),
  sources.length > 1 && html("aside", { class: "functions" }, filter, functionList), content, details]);
if (sources.length) {
  addEventListener("hashchange", show);
  addEventListener("keydown", ({ key, target, altKey }) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (by && !altKey && target.tagName !== "INPUT") walkTo(state.step + by);
  });
  show();
} else {
  content.append(html("p", {}, "This module has no functions."));
}
