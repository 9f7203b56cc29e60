/** Loads ES modules that arrive as text. scripts.py puts this at the top of a page or a widget. */

const IMPORTED_PATH = /(?<= from ")\.[^"]+(?=";)/g;

/**
 * A data URL for a module, with its imports rewritten as data URLs too. The browser loads equal URLs only once.
 * @param {Record<string, string>} sources Keyed by path in the package, such as "/_web/browser/link.js".
 * @param {string} path
 * @returns {string}
 */
export function moduleUrl(sources, path) {
  const linked = sources[path].replaceAll(IMPORTED_PATH, (relative) =>
    moduleUrl(sources, new URL(relative, `file://${path}`).pathname),
  );
  return `data:text/javascript,${encodeURIComponent(`${linked}\n//# sourceURL=morphpose${path}`)}`;
}
