// The fields of questions: Enter moves on, and nodes and edges can be tapped instead of typed.
// The fields work without it.
"use strict";

{
  const SVG = "http://www.w3.org/2000/svg";
  const HOW_TO_TAP = {
    "node set": "Tap a node to add it, and again to take it out.",
    path: "Tap the path's nodes or edges in order.",
    order: "Tap the nodes in order.",
    cycle: "Tap the cycle's nodes or edges in order.",
    "edge set": "Tap an edge, or its two nodes.",
    "arrow set": "Tap an arrow, or the parent and then the child.",
    "set of sets": "Tap the nodes of one set after another.",
  };

  // What has been typed is read here only where it plainly has one meaning, and a tap changes only
  // the words that it is about. In these patterns for the kinds of tokens, n is a name.
  const NOTHING = /^\s*(none|∅|set\(\)|)\s*$/i;
  const LINK = /^(<-+|←|-+>|→|[-–—−]+)/;
  const LIST = /^(n(,n)*,?|n+)?$/;
  const ROUTE = /^(n(,n)*,?|n+|n([<>-]n)+)?$/;
  const FORWARD_ROUTE = /^(n(,n)*,?|n+|n([>-]n)+)?$/;
  const EDGES = /^((n([<>-]n)+|\(n,n\)|\[n,n\]|\{n,n\})(,|$))*$/;
  const ARROWS = /^((n([<>]n)+|\(n[,<>]n\)|\[n,n\])(,|$))*$/;
  const SETS = /^((\{n(,?n)*\}|\(n(,?n)*\)|\[n(,?n)*\]),?)*$/;
  const GRAMMARS = {
    "node set": LIST,
    path: ROUTE,
    order: FORWARD_ROUTE,
    cycle: FORWARD_ROUTE,
    "edge set": EDGES,
    "arrow set": ARROWS,
    "set of sets": SETS,
  };

  class Typed {
    constructor(text, spellings, shape) {
      this.text = NOTHING.test(text) ? "" : text;
      const all = tokenise(this.text, spellings);
      const isEnclosed = /^(\(.*\)|\[.*\]|\{.*\})$/.test(kinds(all));
      const readings = isEnclosed ? [all, all.slice(1, -1)] : [all];
      this.tokens = readings.find((tokens) => GRAMMARS[shape].test(kinds(tokens)));
      this.start = this.tokens === all ? 0 : all[0]?.end;
    }

    get names() {
      return this.tokens.filter((token) => token.node);
    }

    // The tokens of each edge, chain of edges or set.
    get pieces() {
      const found = kinds(this.tokens).matchAll(/[({[][^)}\]]*.|[^,]+/g);
      return [...found].map((piece) => this.tokens.slice(piece.index, piece.index + piece[0].length));
    }

    spanning(first, last) {
      return this.text.slice(first.start, last.end);
    }

    replaced(start, end, text) {
      return this.text.slice(0, start) + text + this.text.slice(end);
    }

    // `spans` are names or pieces, which a new one follows in the way that they follow each other.
    with(spans, text, joint = "") {
      const [before, last] = [spans.at(-2), spans.at(-1)];
      if (!last) return this.replaced(this.start, this.start, text);
      const usual = before ? this.text.slice(before.end, last.start) : ", ";
      return this.replaced(last.end, last.end, (joint || usual) + text);
    }

    without(spans, index) {
      const [before, gone, after] = [spans[index - 1], spans[index], spans[index + 1]];
      if (after) return this.replaced(gone.start, after.start, "");
      if (before) return this.replaced(before.end, gone.end, "");
      return "";
    }
  }

  function tokenise(text, spellings) {
    const longestFirst = Object.keys(spellings).sort((a, b) => b.length - a.length);
    const tokens = [];
    for (let start = 0; start < text.length; ) {
      const rest = text.slice(start);
      const { length, ...token } = nameAtStart(rest, longestFirst, spellings) ?? signAtStart(rest);
      if (token.kind.trim()) tokens.push({ ...token, start, end: start + length });
      start += length;
    }
    return tokens;
  }

  function nameAtStart(text, longestFirst, spellings) {
    const quote = text.match(/^["'“”‘’]?/)[0];
    const begins = (name) => {
      const after = text.slice(quote.length + name.length);
      const isWhole = quote ? /^["'“”‘’]/.test(after) : !/^[\p{L}\p{N}_]/u.test(after);
      return isWhole && text.substr(quote.length, name.length).toLowerCase() === name.toLowerCase();
    };
    const fitting = longestFirst.filter(begins).filter((name, _, all) => name.length === all[0].length);
    const exact = fitting.filter((name) => text.startsWith(name, quote.length));
    const nodes = new Set((exact.length ? exact : fitting).map((name) => spellings[name]));
    if (nodes.size !== 1) return null;
    return { kind: "n", node: [...nodes][0], length: fitting[0].length + 2 * quote.length };
  }

  function signAtStart(text) {
    const link = text.match(LINK)?.[0];
    if (!link) return { kind: /[\s,()[\]{}]/.test(text[0]) ? text[0] : "?", length: 1 };
    return { kind: /[<←]/.test(link) ? "<" : /[>→]/.test(link) ? ">" : "-", length: link.length };
  }

  const kinds = (tokens) => tokens.map((token) => token.kind).join("");
  const namesIn = (piece) => piece.filter((token) => token.node);
  const spanOf = (piece) => ({ start: piece[0].start, end: piece.at(-1).end });

  // Each edge of a piece such as `A → C ← B`, with its tail first.
  function edgesIn(piece) {
    const names = namesIn(piece);
    return names.slice(1).map((right, n) => {
      const ends = [names[n].node, right.node];
      return piece[piece.indexOf(right) - 1].kind === "<" ? ends.reverse() : ends;
    });
  }

  // A picture that answers one field. What is picked is always read from that field.
  class Picker {
    constructor(field, svg) {
      Object.assign(this, { field, svg, shape: field.dataset.shape, first: null, beginsSet: false });
      this.spellings = JSON.parse(field.dataset.spellings);
      this.nodes = nodesOf(svg, this.spellings);
      this.edges = this.drawnEdges();
      this.note = element("p", "tapping");
      this.note.setAttribute("role", "status");
      field.before(this.note);
      svg.classList.add("pickable");
      for (const { rect, name } of this.nodes) {
        for (const part of [rect, rect.nextElementSibling]) {
          part.classList.add("node");
          part.addEventListener("click", () => this.tap((typed) => this.withNode(typed, name)));
        }
      }
      if (!["node set", "order", "set of sets"].includes(this.shape)) this.makeEdgesTappable();
      if (this.shape === "set of sets") this.addSetButton();
      field.addEventListener("input", () => this.show());
      this.show();
    }

    drawnEdges() {
      const nearest = (point) => this.nodes.reduce((a, b) => (gap(a, point) <= gap(b, point) ? a : b)).name;
      const edges = [...this.svg.querySelectorAll("polyline")].map((line) => {
        const head = line.nextElementSibling?.tagName === "polygon" && line.nextElementSibling;
        const tip = head ? head.points[0] : line.points[line.points.length - 1];
        const ends = [nearest(line.points[0]), nearest(tip)];
        return { ends, isArrow: Boolean(head), points: line.getAttribute("points") };
      });
      return edges.filter(({ ends }) => ends[0] !== ends[1]);
    }

    makeEdgesTappable() {
      for (const { ends, points } of this.edges) {
        const hit = polyline(points, "hit");
        hit.addEventListener("click", () => this.tap((typed) => this.withEdge(typed, ends)));
        this.svg.insertBefore(hit, this.svg.querySelector("rect"));
      }
    }

    addSetButton() {
      const button = element("button", "plain small", "Begin another set");
      button.type = "button";
      button.addEventListener("click", () => {
        this.beginsSet = true;
        this.show();
      });
      this.field.after(button);
    }

    get typed() {
      return new Typed(this.field.value, this.spellings, this.shape);
    }

    get takesEdges() {
      return this.shape === "edge set" || this.shape === "arrow set";
    }

    drawn(one, other) {
      return this.edges.find(({ ends }) => ends.includes(one) && ends.includes(other));
    }

    // `change` gives the field's new text.
    tap(change) {
      const typed = this.typed;
      if (!typed.tokens) {
        this.note.textContent = "A tap cannot add to what you have typed, so that stays as it is. Go on typing, or clear it.";
        this.note.classList.add("note");
        return;
      }
      const text = change(typed);
      if (text === typed.text) return this.show();
      this.field.value = text;
      this.field.scrollLeft = this.field.scrollWidth;
      this.field.dispatchEvent(new Event("input", { bubbles: true }));
    }

    withNode(typed, name) {
      if (this.takesEdges) {
        const first = this.first;
        this.first = first ? null : name;
        return first && first !== name ? this.withEdge(typed, [first, name]) : typed.text;
      }
      if (this.shape === "set of sets") return this.withMember(typed, name);
      const names = typed.names;
      const index = names.findLastIndex((token) => token.node === name);
      const closesCycle = this.shape === "cycle" && index === 0 && names.length > 2;
      if (index >= 0 && !closesCycle) return typed.without(names, index);
      return typed.with(names, name, this.linkTo(typed, name));
    }

    // A path that is written with arrows goes on with the arrow that the picture has.
    linkTo(typed, name) {
      if (this.shape !== "path" || !/[<>]/.test(kinds(typed.tokens))) return "";
      const edge = this.drawn(typed.names.at(-1).node, name);
      return !edge?.isArrow ? " - " : edge.ends[1] === name ? " -> " : " <- ";
    }

    withMember(typed, name) {
      const sets = typed.pieces;
      const beginsSet = this.beginsSet || !sets.length;
      this.beginsSet = false;
      if (beginsSet) return typed.with(sets.map(spanOf), `{${name}}`);
      const names = namesIn(sets.at(-1));
      const index = names.findIndex((token) => token.node === name);
      if (index < 0) return typed.with(names, name);
      if (names.length > 1) return typed.without(names, index);
      this.beginsSet = true;
      return typed.without(sets.map(spanOf), sets.length - 1);
    }

    withEdge(typed, [tail, head]) {
      this.first = null;
      if (!this.takesEdges) return this.withStep(typed, tail, head);
      const isDirected = this.shape === "arrow set";
      const isSame = ([a, b]) => (a === tail && b === head) || (!isDirected && a === head && b === tail);
      const pieces = typed.pieces;
      const spans = pieces.map(spanOf);
      const index = pieces.findIndex((piece) => edgesIn(piece).some(isSame));
      if (index < 0) {
        const asPair = pieces.length && !pieces.at(-1)[0].node;
        return typed.with(spans, asPair ? `(${tail}, ${head})` : `${tail} ${isDirected ? "→" : "–"} ${head}`);
      }
      // A chain is cut in two, and a half that is a single node goes.
      const names = namesIn(pieces[index]);
      const cut = edgesIn(pieces[index]).findIndex(isSame) + 1;
      const halves = [names.slice(0, cut), names.slice(cut)].filter((half) => half.length > 1);
      if (!halves.length) return typed.without(spans, index);
      const rest = halves.map((half) => typed.spanning(half[0], half.at(-1))).join(", ");
      return typed.replaced(spans[index].start, spans[index].end, rest);
    }

    withStep(typed, tail, head) {
      const route = typed.names.map((token) => token.node);
      if (!route.length) return typed.with([], `${tail}, ${head}`);
      const onward = (from) => (from === tail ? head : from === head ? tail : null);
      const [next, earlier] = [onward(route.at(-1)), onward(route[0])];
      if (next) return this.withNode(typed, next === route.at(-2) ? route.at(-1) : next);
      // One edge does not tell which way the path runs.
      if (earlier && route.length === 2 && this.shape === "path") return [route[1], route[0], earlier].join(", ");
      return typed.text;
    }

    show() {
      const typed = this.typed;
      const [picked, pairs] = typed.tokens ? this.picked(typed) : [[], []];
      for (const { rect, name } of this.nodes) {
        rect.classList.toggle("picked", picked.includes(name) || name === this.first);
        rect.classList.toggle("first", name === this.first);
      }
      this.svg.querySelectorAll(".picked-edge").forEach((line) => line.remove());
      for (const pair of pairs) {
        const ends = this.nodes.filter((node) => pair.includes(node.name));
        const points = this.drawn(...pair)?.points ?? ends.map(({ x, y }) => `${x},${y}`).join(" ");
        const line = polyline(points, "picked-edge");
        this.svg.prepend(line);
        const head = ends.find((node) => node.name === pair[1]);
        if (this.shape === "arrow set" && head && ends.length === 2) this.svg.append(arrowhead(line, head));
      }
      this.note.classList.remove("note");
      const step = this.first ? `From ${this.first}: now tap the other end.` : "";
      const words = step || (this.beginsSet ? "Tap the first node of the new set." : HOW_TO_TAP[this.shape]);
      // A screen reader would read it out again with each letter.
      if (this.note.textContent !== words) this.note.textContent = words;
    }

    // The nodes and the edges to set off.
    picked(typed) {
      if (this.takesEdges) return [[], typed.pieces.flatMap(edgesIn)];
      const lastSet = this.beginsSet ? [] : typed.pieces.at(-1) ?? [];
      const nodes = namesIn(this.shape === "set of sets" ? lastSet : typed.tokens).map((token) => token.node);
      const isRoute = this.shape === "path" || this.shape === "cycle";
      return [nodes, isRoute ? nodes.slice(1).map((node, n) => [nodes[n], node]) : []];
    }
  }

  // Those that an answer can name. It may be about other things, such as numbered cliques.
  function nodesOf(svg, spellings) {
    const rects = [...svg.querySelectorAll("rect")];
    return rects.flatMap((rect) => {
      const label = rect.nextElementSibling.textContent;
      const [x, y, width, height] = ["x", "y", "width", "height"].map((name) => rect[name].baseVal.value);
      const node = { rect, name: spellings[label], x: x + width / 2, y: y + height / 2, reach: (width - height) / 2 };
      return Object.hasOwn(spellings, label) ? [node] : [];
    });
  }

  function gap(node, point) {
    return Math.hypot(Math.max(Math.abs(node.x - point.x) - node.reach, 0), node.y - point.y);
  }

  // The picture's own arrow may point the other way, or be missing.
  function arrowhead(line, head) {
    const length = line.getTotalLength();
    const along = Array.from({ length: 41 }, (_, n) => line.getPointAtLength((length * n) / 40));
    const outside = along.filter((point) => gap(head, point) > head.rect.height.baseVal.value / 2);
    if (gap(head, along[0]) > gap(head, along[40])) outside.reverse();
    const [tip = along[0], behind = along[40]] = outside;
    const angle = Math.atan2(behind.y - tip.y, behind.x - tip.x);
    const barb = (turn) => `${tip.x + 110 * Math.cos(angle + turn)},${tip.y + 110 * Math.sin(angle + turn)}`;
    return polyline(`${barb(0.55)} ${tip.x},${tip.y} ${barb(-0.55)}`, "picked-edge");
  }

  function polyline(points, name) {
    const line = document.createElementNS(SVG, "polyline");
    line.setAttribute("points", points);
    line.classList.add(name);
    return line;
  }

  function element(tag, className, textContent = "") {
    return Object.assign(document.createElement(tag), { className, textContent });
  }

  // The part's own picture, or else the one that it names, or else the question's first.
  function figureFor(field, question) {
    const part = field.closest(".field");
    const spellings = JSON.parse(field.dataset.spellings);
    const fitting = [...question.querySelectorAll("figure")].filter((figure) => {
      return [part, null].includes(figure.closest(".field")) && nodesOf(figure, spellings).length;
    });
    const asked = part.querySelector(".prompt").textContent.toLowerCase();
    const isNamed = (figure) => {
      const caption = figure.querySelector("figcaption");
      return caption && asked.includes(caption.textContent.toLowerCase());
    };
    return fitting.find((figure) => part.contains(figure)) ?? fitting.find(isNamed) ?? fitting[0];
  }

  // Each part gets a picture of its own just above its field, so a tap can go to no other.
  function offerTaps(question) {
    const fields = [...question.querySelectorAll("[data-spellings]")].filter((f) => f.dataset.shape in HOW_TO_TAP);
    const pairs = fields.map((field) => [field, figureFor(field, question)]).filter(([, figure]) => figure);
    const pictures = pairs.map(([field, figure]) => pictureAbove(field, figure));
    pairs.forEach(([field], n) => new Picker(field, pictures[n]));
    for (const figure of new Set(pairs.map(([, figure]) => figure))) {
      if (figure.querySelector(".pickable")) continue;
      const parts = pairs.filter((pair) => pair[1] === figure).map(([field]) => field.closest(".field"));
      const letters = parts.map((part) => part.querySelector(".prompt > b")?.textContent ?? "").join(" ");
      figure.append(element("p", "hint elsewhere", `To tap, use the copy ${letters ? `in ${letters}` : "below"}.`));
      figure.querySelector("svg").addEventListener("click", () => parts[0].scrollIntoView({ behavior: "smooth" }));
    }
  }

  // The figure itself if it stands just before the part or in it, and otherwise a copy.
  function pictureAbove(field, figure) {
    const part = field.closest(".field");
    if (figure.nextElementSibling === part && !figure.matches(".aside")) field.before(figure);
    if (part.contains(figure)) return figure.querySelector("svg");
    const copy = element("figure", "tapped");
    copy.setAttribute("aria-hidden", "true");
    copy.append(figure.querySelector("svg").cloneNode(true));
    field.before(copy);
    return copy.firstChild;
  }

  // On a phone, a graph's edges in words would push its fields a screen further down.
  function foldWords(words) {
    const details = element("details", "words");
    words.replaceWith(details);
    details.append(element("summary", "", "The graph in words"), words);
  }

  // Enter goes to the next part and, after the last, to the button. It never sends the form.
  function moveOn(event) {
    const { target } = event;
    if (event.key !== "Enter" || event.isComposing || !target.matches("input:is([type=text], [type=radio])")) return;
    const part = target.closest("[data-question] .field");
    if (!part) return;
    event.preventDefault();
    if (event.repeat) return;
    const parts = [...target.form.querySelectorAll(".field")];
    const next = parts[parts.indexOf(part) + 1]?.querySelector("[type=text], [type=radio]:checked, textarea");
    (next ?? target.form.querySelector("button:not([type=button], .plain, .danger)"))?.focus();
  }

  document.querySelectorAll("[data-question] figure:not(.aside) .edges").forEach(foldWords);
  document.querySelectorAll("[data-question]").forEach(offerTaps);
  document.addEventListener("keydown", moveOn);
  // An Enter that is held down must not press the button that it has just moved to.
  document.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.repeat && event.target.matches("button")) event.preventDefault();
  });
}
