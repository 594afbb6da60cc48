/** How often `word` occurs in `text`. */
export function count(text, word) {
  return text.split(word).length - 1;
}
