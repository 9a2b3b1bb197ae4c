// The address: "#page/key/key?setting=value". It holds all that a reader has chosen, so that a
// reload, a bookmark and the back button bring it back.

const address = (page, ...keys) => `#${[page, ...keys].map(encodeURIComponent).join("/")}`;
const addressPath = () => location.hash.split("?")[0];
const settings = () => new URLSearchParams(location.hash.slice(addressPath().length));
const setting = (name) => settings().get(name) ?? "";

// Change settings without a new step in the history. An empty one is left out.
function remember(changes) {
  const query = settings();
  for (const [name, value] of Object.entries(changes)) {
    if (value) query.set(name, value);
    else query.delete(name);
  }
  history.replaceState(history.state, "", (addressPath() || "#list") + (`${query}` && `?${query}`));
}

const link = (href, ...text) => el("a", { href }, text);
const playerLink = (player) => link(address("player", player.player), named(player.player));
const nameLink = (name) => (playersByName().has(name) ? playerLink(playerCalled(name)) : named(name));
const leagueLink = (league) => link(address("league", league.name), named(league.name));
const eventLink = (event) =>
  (event.players ? link(address("event", event.name), named(event.name)) : named(event.name));
