// What a reader would see as wrong: text that is cut off, overlaps, is tiny, or is broken in a word.
smallestPixels => {
  const faults = [], boxes = [], range = document.createRange();
  const width = document.documentElement.clientWidth;
  if (document.documentElement.scrollWidth > width) faults.push("the page scrolls sideways");

  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()); ) {
    const text = node.data.trim(), parent = node.parentElement;
    if (!text || !parent.checkVisibility()) continue;
    const drawing = parent.closest("svg");
    const frame = (drawing ?? parent.closest("td, th") ?? document.body).getBoundingClientRect();
    const scale = drawing ? frame.width / drawing.viewBox.baseVal.width : 1;
    if (parseFloat(getComputedStyle(parent).fontSize) * scale < smallestPixels) faults.push(`tiny: ${text}`);
    range.selectNodeContents(node);
    for (const box of range.getClientRects()) {
      const isOutside = box.left < frame.left - 1 || box.right > frame.right + 1
        || (drawing && (box.top < frame.top - 1 || box.bottom > frame.bottom + 1));
      if (box.width > 1 && isOutside) faults.push(`cut off: ${text}`);
      boxes.push({ box, text });
    }
    if (drawing || range.getClientRects().length < 2) continue;
    // A user's name with underscores may be broken. A word or a number may not.
    for (const word of node.data.matchAll(/(?<![\w.])(?:[A-Za-z]{2,}|\d[\d.,]*\d)(?![\w])/g)) {
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      if (range.getClientRects().length > 1) faults.push(`broken: ${word[0]} in ${text}`);
    }
  }

  boxes.sort((first, second) => first.box.top - second.box.top);
  boxes.forEach(({ box, text }, at) => {
    // A line's box is taller than its letters.
    const slack = 0.25 * Math.min(box.height, box.width);
    for (let next = at + 1; next < boxes.length && boxes[next].box.top < box.bottom - slack; next++) {
      const other = boxes[next].box;
      const shared = Math.min(box.right, other.right) - Math.max(box.left, other.left);
      if (shared > 1) faults.push(`overlap: ${text} | ${boxes[next].text}`);
    }
  });
  return [...new Set(faults)].slice(0, 20);
}
