// The manual writes `mp.record`, but Sphinx's search knows it as `morphpose.record`. This adapts Sphinx's two hooks.
if (window.Scorer) {
  const EXACT_NAME = 100; // above any score that Sphinx gives
  const split = window.splitQuery;
  const query = new URLSearchParams(window.location.search).get("q") ?? "";
  const name = query.trim().toLowerCase().replace(/^mp\./, "morphpose.");

  window.splitQuery = (text) => split(text.replace(/\bmp\./g, ""));
  window.Scorer.score = ([, title, , , score]) => (title.toLowerCase() === name ? EXACT_NAME : score);
}
