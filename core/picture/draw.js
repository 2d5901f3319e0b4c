// Draws nodes as SVG. A node is a box under a row of slots, one for each operand. A wire ends in
// the slot; or the slot spells its operand, if that is a literal or is drawn elsewhere.

const CHARACTER = 7.25, SMALL_CHARACTER = 6.05, SLOT_HEIGHT = 16, LINE_HEIGHT = 15;
const LONGEST_TEXT = 40, MOST_SLOTS = 24, MOST_HALOS = 3;

// Strings among the children become text, never markup.
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (value !== undefined) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const shorten = (text, most = LONGEST_TEXT) => (text.length > most ? text.slice(0, most - 1) + "\u2026" : text);
// Characters of East Asian scripts, and emoji, take two columns.
const columns = (text) => text.length + (text.match(/[\u1100-\u11ff\u2e80-\ud7ff\uff00-\uff60]/g)?.length ?? 0);

function slotsOf(node, scene, drawn) {
  const slots = node.operands.slice(0, MOST_SLOTS).map((operand) => {
    const from = scene.isSpelled(operand.node, node) ? undefined : drawn.get(operand.node);
    const suffix = operand.result ? `:${operand.result}` : "";
    const text = shorten((from ? "" : scene.spell(operand.node)) + suffix, LONGEST_TEXT / 2);
    return { ...operand, from, text, width: Math.max(16, columns(text) * SMALL_CHARACTER + 10) };
  });
  if (node.operands.length > MOST_SLOTS) slots.push({ text: `+${node.operands.length - MOST_SLOTS}`, width: 48 });
  return slots;
}

function boxOf(node, scene, drawn) {
  const slots = slotsOf(node, scene, drawn);
  const lines = scene.lines(node).filter(([text]) => text).map(([text, style]) => [shorten(text), style]);
  const needed = slots.reduce((sum, slot) => sum + slot.width, 0);
  const width = Math.ceil(Math.max(needed, ...lines.map(([text, style]) =>
    columns(text) * (style === "name" ? CHARACTER : SMALL_CHARACTER) + 18)));
  let left = 0;
  for (const slot of slots) {
    slot.width += (width - needed) / slots.length;
    slot.left = left;
    left += slot.width;
  }
  const top = slots.length ? SLOT_HEIGHT : 0;
  return { node, slots, lines, top, width, height: top + lines.length * LINE_HEIGHT + 7 };
}

function drawSlot(slot, scene) {
  const isLink = slot.node && !slot.from && !slot.node.isLiteral && scene.follow;
  const onclick = isLink ? (event) => (event.stopPropagation(), scene.follow(slot.node)) : undefined;
  return [
    slot.left > 0 && svg("path", { class: "rule", d: `M${slot.left},0v${SLOT_HEIGHT}` }),
    slot.text && svg("text", { class: isLink ? "slot link" : "slot", x: slot.left + slot.width / 2, y: 12, onclick }, slot.text),
  ];
}

function drawBox(box, scene) {
  const { node, width, height, top } = box;
  const kinds = ["node", node.isEffect && "effect", node.isInstruction && "instruction", scene.kind?.(node)];
  const hue = scene.hues?.(node)[0];
  box.element = svg("g", {
    class: [...kinds, hue !== undefined && "tinted"].filter(Boolean).join(" "),
    style: hue === undefined ? undefined : `--hue:${hue}`,
    transform: `translate(${box.x - width / 2},${box.y})`,
    onclick: () => scene.choose?.(node, box.element),
    onmouseenter: () => box.wires.forEach((wire) => wire.element.classList.add("lit")),
    onmouseleave: () => box.wires.forEach((wire) => wire.element.classList.remove("lit")),
  },
    svg("title", {}, `${node.name}${node.detail} : ${node.types}`),
    svg("rect", { width, height, rx: node.isEffect ? 2 : 8 }),
    top > 0 && svg("path", { class: "rule", d: `M0,${top}h${width}` }),
    box.slots.map((slot) => drawSlot(slot, scene)),
    box.lines.map(([text, style], i) =>
      svg("text", { class: style, x: width / 2, y: top + (i + 1) * LINE_HEIGHT }, text)));
  return box.element;
}

// A band in a cover's colour lies under its nodes, and under the wires between them.
function drawBands(boxes, wires, scene) {
  const halos = boxes.flatMap((box) => scene.hues(box.node).slice(0, MOST_HALOS).map((hue, i) => {
    const by = 5 + 3 * i;
    return svg("rect", { class: "halo", style: `--hue:${hue}`, rx: 11, x: box.x - box.width / 2 - by,
      y: box.y - by, width: box.width + 2 * by, height: box.height + 2 * by });
  }).reverse());
  return [halos, wires.map(({ from, to, kind, path }) => {
    const hue = kind !== "chain" && scene.hues(to.node).find((own) => scene.hues(from.node).includes(own));
    return Number.isFinite(hue) && svg("path", { class: "band", style: `--hue:${hue}`, d: path });
  })];
}

// `nodes` has operands before their users, and effects in the order in which they run. The scene
// says how to spell and colour them. Returns the picture, and its boxes by node.
function drawNodes(nodes, scene) {
  const drawn = new Map(), wires = [];
  let lastEffect;
  for (const node of nodes) {
    const to = Object.assign(boxOf(node, scene, drawn), { wires: [] });
    for (const { from, left, width, isGlue } of to.slots)
      if (from) wires.push({ from, to, offset: left + (width - to.width) / 2, kind: isGlue ? "glue" : "value" });
    if (scene.hasChain && node.isEffect) {
      if (lastEffect) wires.push({ from: lastEffect, to, offset: 3 - to.width / 2, kind: "chain" });
      lastEffect = to;
    }
    drawn.set(node, to);
  }
  const boxes = [...drawn.values()];
  const size = layOut(boxes, wires);
  for (const wire of wires) {
    wire.element = svg("path", { class: `wire ${wire.kind}`, d: wire.path });
    wire.from.wires.push(wire);
    wire.to.wires.push(wire);
  }
  const picture = svg("svg", size, scene.hues && drawBands(boxes, wires, scene),
    wires.map((wire) => wire.element), boxes.map((box) => drawBox(box, scene)));
  return { picture, drawn };
}
