// Lays a DAG out in rows, each box as low as its users allow.
//
// A box has a `width` and a `height`, and gets the `x` of its middle and its top `y`. A wire runs
// `from` the bottom of a box `to` the top of a later one, at `offset` from that one's middle, and
// gets a `path`. Wires from one box share a trunk through the rows that they pass.

const GAP = 14, TRUNK_WIDTH = 2, ROW_GAP = 26, MARGIN = 14, SWEEPS = 3;

function assignRows(boxes, wires) {
  for (const box of boxes) Object.assign(box, { above: [], below: [], users: [], trunk: [box], x: 0 });
  for (const wire of wires) wire.from.users.push(wire.to);
  let top = 0;
  for (const box of [...boxes].reverse()) {
    box.level = box.users.reduce((level, user) => Math.max(level, user.level + 1), 0);
    top = Math.max(top, box.level);
  }
  const rows = Array.from({ length: top + 1 }, () => []);
  for (const box of boxes) rows[box.level].push(box);
  return rows;
}

function join(upper, lower, offset) {
  upper.below.push([lower, offset]);
  lower.above.push([upper, -offset]);
}

function addTrunks(rows, wires) {
  for (const { from, to, offset } of wires) {
    const length = from.level - to.level;
    while (from.trunk.length < length) {
      const bend = { width: TRUNK_WIDTH, height: 0, above: [], below: [], x: 0 };
      rows[from.level - from.trunk.length].push(bend);
      join(from.trunk.at(-1), bend, 0);
      from.trunk.push(bend);
    }
    join(from.trunk[length - 1], to, offset);
  }
}

// Moves each box toward its neighbours on those sides. Boxes that would overlap move as one.
function settle(row, ...sides) {
  for (const box of row) {
    const pulls = sides.flatMap((side) => box[side]);
    if (pulls.length) box.x = pulls.reduce((sum, [other, by]) => sum + other.x + by, 0) / pulls.length;
  }
  row.sort((a, b) => a.x - b.x);
  const runs = [];
  let edge = 0;
  for (const box of row) {
    box.packed = edge + box.width / 2;
    edge += box.width + GAP;
    const weight = box.height ? 1 : 3; // straight trunks are easier to follow
    const run = { boxes: [box], weight, shift: box.x - box.packed };
    while (runs.length && runs.at(-1).shift > run.shift) {
      const left = runs.pop();
      run.shift = (left.shift * left.weight + run.shift * run.weight) / (left.weight + run.weight);
      run.weight += left.weight;
      run.boxes = left.boxes.concat(run.boxes);
    }
    runs.push(run);
  }
  for (const run of runs) for (const box of run.boxes) box.x = box.packed + run.shift;
}

function route({ from, to, offset }) {
  let path = `M${from.x},${from.y + from.height}`, y = 0, x = from.x;
  const bendTo = (nextX, nextY) => `C${x},${(y + nextY) / 2} ${nextX},${(y + nextY) / 2} ${nextX},${nextY}`;
  for (const part of from.trunk.slice(0, from.level - to.level)) {
    if (part !== from) path += bendTo(part.x, part.y);
    path += `V${part.floor}`;
    [x, y] = [part.x, part.floor];
  }
  return path + bendTo(to.x + offset, to.y);
}

// Returns the size of the picture.
function layOut(boxes, wires) {
  const rows = assignRows(boxes, wires);
  addTrunks(rows, wires);
  for (const row of rows) settle(row, "below");
  const downward = [...rows].reverse();
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const row of downward) settle(row, "above", "below");
    for (const row of rows) settle(row, "below");
  }
  const all = rows.flat();
  const left = all.reduce((least, box) => Math.min(least, box.x - box.width / 2), Infinity);
  let width = 0, y = MARGIN;
  for (const row of downward) {
    const floor = y + row.reduce((most, box) => Math.max(most, box.height), 0);
    for (const box of row) {
      Object.assign(box, { x: Math.round(box.x - left + MARGIN), y, floor });
      width = Math.max(width, box.x + box.width / 2 + MARGIN);
    }
    y = floor + ROW_GAP;
  }
  for (const wire of wires) wire.path = route(wire);
  return { width, height: y - ROW_GAP + MARGIN };
}
