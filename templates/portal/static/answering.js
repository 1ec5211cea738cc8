// Answering by clicks on a graph. The fields work without it.
"use strict";

const SVG = "http://www.w3.org/2000/svg";
const HINTS = {
  "node set": "click nodes in the picture",
  path: "click its nodes or edges in order",
  order: "click the nodes in order",
  cycle: "click its nodes or edges in order",
  "edge set": "click an edge, or its two nodes",
  "arrow set": "click an edge, or the parent and then the child",
  "set of sets": "click the nodes of one set after another",
};

// What is picked is always read from the field, so that typing and clicking can be mixed.
class Picker {
  constructor(question, fields) {
    this.figures = [...question.querySelectorAll("svg.graph:has(rect)")].map((svg) => this.prepare(svg));
    for (const field of fields) {
      field.addEventListener("focus", () => this.aim(field));
      field.addEventListener("input", () => this.show());
      const hint = document.getElementById(`${field.name}-hint`);
      hint.append(` Or ${HINTS[field.dataset.shape]}.`);
      if (field.dataset.shape === "set of sets") {
        const next = Object.assign(document.createElement("button"), { type: "button", className: "plain" });
        next.textContent = "Begin another set";
        next.addEventListener("click", () => { this.aim(field); this.another = true; });
        hint.after(next);
      }
    }
    this.aim(fields[0]);
  }

  prepare(svg) {
    svg.classList.add("pickable");
    svg.addEventListener("click", () => { this.svg = svg; }, { capture: true });
    const nodes = [...svg.querySelectorAll("rect")].map((rect) => {
      const label = rect.nextElementSibling;
      const { x, y, width, height } = rect.getBBox();
      const node = { rect, name: label.textContent, x: x + width / 2, y: y + height / 2 };
      for (const part of [rect, label]) {
        part.classList.add("node");
        part.addEventListener("click", () => this.clickNode(node.name));
      }
      return node;
    });
    const nearest = (point) => nodes.reduce((a, b) => (gap(a, point) <= gap(b, point) ? a : b)).name;
    const edges = [];
    for (const line of svg.querySelectorAll("polyline")) {
      const head = line.nextElementSibling;
      const tip = head?.tagName === "polygon" ? head.points[0] : line.points[line.points.length - 1];
      const ends = [nearest(line.points[0]), nearest(tip)];
      if (ends[0] === ends[1]) continue;
      edges.push({ ends, points: line.getAttribute("points") });
      const hit = polyline(line.getAttribute("points"), "hit");
      hit.addEventListener("click", () => this.clickEdge(ends));
      svg.insertBefore(hit, nodes[0].rect);
    }
    return { svg, nodes, edges };
  }

  aim(field) {
    this.field?.parentElement.classList.remove("picking");
    Object.assign(this, { field, shape: field.dataset.shape, first: null, another: false });
    this.svg = field.parentElement.querySelector("svg.graph") ?? this.figures[0].svg;
    field.parentElement.classList.add("picking");
    this.show();
  }

  get isGrouped() {
    return ["edge set", "arrow set", "set of sets"].includes(this.shape);
  }

  get groups() {
    const known = this.figures.flatMap((figure) => figure.nodes.map((node) => node.name));
    const names = (text) => (text.match(/[\p{L}\d]+/gu) ?? []).filter((name) => known.includes(name));
    const text = this.field.value.replaceAll("_", "");
    const pieces = !this.isGrouped ? [text] : text.match(/[({][^(){}]*[)}]/g) ?? text.split(",");
    return pieces.map(names).filter((group) => group.length);
  }

  set groups(groups) {
    const [open, close] = this.shape === "set of sets" ? "{}" : this.isGrouped ? "()" : ["", ""];
    this.field.value = groups.filter((g) => g.length).map((g) => open + g.join(", ") + close).join(", ");
    this.field.dispatchEvent(new Event("input", { bubbles: true }));
  }

  clickNode(name) {
    if (this.shape === "edge set" || this.shape === "arrow set") {
      const first = this.first;
      this.first = first ? null : name;
      return first && first !== name ? this.clickEdge([first, name]) : this.show();
    }
    const groups = this.groups;
    const last = (!this.another && groups.pop()) || [];
    this.another = false;
    this.groups = [...groups, last.includes(name) ? last.filter((n) => n !== name) : [...last, name]];
  }

  clickEdge([tail, head]) {
    if (this.shape === "edge set" || this.shape === "arrow set") {
      const same = ([a, b]) => (a === tail && b === head) || (this.shape === "edge set" && a === head && b === tail);
      this.groups = this.groups.some(same) ? this.groups.filter((g) => !same(g)) : [...this.groups, [tail, head]];
    } else if (this.shape === "path" || this.shape === "cycle") {
      const route = this.groups[0] ?? [tail, head];
      // One edge does not tell which way the path runs.
      if (route.length === 2 && ![tail, head].includes(route[1])) route.reverse();
      const onward = { [tail]: head, [head]: tail }[route.at(-1)];
      this.groups = [onward && !route.includes(onward) ? [...route, onward] : route];
    }
  }

  show() {
    const groups = this.groups;
    const isEdges = this.isGrouped && this.shape !== "set of sets";
    const picked = isEdges ? [this.first] : groups.at(-1) ?? [];
    const steps = ["path", "cycle"].includes(this.shape) ? picked.slice(1).map((n, i) => [picked[i], n]) : [];
    for (const { svg, nodes, edges } of this.figures) {
      svg.querySelectorAll(".picked-edge").forEach((line) => line.remove());
      for (const node of nodes) {
        node.rect.classList.toggle("picked", svg === this.svg && picked.includes(node.name));
        node.rect.classList.toggle("first", node.name === this.first);
      }
      for (const pair of svg !== this.svg ? [] : isEdges ? groups : steps) {
        const ends = nodes.filter((node) => pair.includes(node.name));
        const drawn = edges.find((edge) => edge.ends.every((end) => pair.includes(end)));
        const points = drawn?.points ?? ends.map((node) => `${node.x},${node.y}`).join(" ");
        svg.prepend(polyline(points, "picked-edge"));
      }
    }
  }
}

function gap(node, point) {
  return Math.hypot(node.x - point.x, node.y - point.y);
}

function polyline(points, name) {
  const line = document.createElementNS(SVG, "polyline");
  line.setAttribute("points", points);
  line.classList.add(name);
  return line;
}

for (const question of document.querySelectorAll("[data-question]")) {
  const drawn = [...question.querySelectorAll("svg.graph rect")].map((rect) => rect.nextElementSibling.textContent);
  // An answer may be about other things than the picture's nodes, such as numbered cliques.
  const isDrawn = (field) => field.dataset.nodes.replaceAll("_", "").split(" ").some((name) => drawn.includes(name));
  const fields = [...question.querySelectorAll("[data-shape]")].filter((field) => field.dataset.shape in HINTS && isDrawn(field));
  if (fields.length) new Picker(question, fields);
}
