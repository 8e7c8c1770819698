/** Paragraphs with `code` in backticks, as elements. Nothing in the text is read as markup. */
export function prose(text: string): HTMLElement {
  const block = Object.assign(document.createElement("div"), { className: "prose" });
  for (const paragraph of text.split("\n\n")) {
    const parts = paragraph
      .split("`")
      .map((part, index) => (index % 2 ? Object.assign(document.createElement("code"), { textContent: part }) : part));
    block.appendChild(document.createElement("p")).append(...parts);
  }
  return block;
}
