/** Has the browser load modules that arrive as text. scripts.py puts this at the top of a page or a widget. */

const IMPORTED_PATH = /(?<= from ")\.[^"]+(?=";)/g;

/**
 * A URL that holds a module, in which each import has become such a URL too. Equal URLs are one module.
 * @param {Record<string, string>} sources By their paths from the package's folder, such as "/_web/browser/link.js".
 * @param {string} path
 * @returns {string}
 */
export function moduleUrl(sources, path) {
  const linked = sources[path].replaceAll(IMPORTED_PATH, (relative) =>
    moduleUrl(sources, new URL(relative, `file://${path}`).pathname),
  );
  return `data:text/javascript,${encodeURIComponent(`${linked}\n//# sourceURL=morphpose${path}`)}`;
}
