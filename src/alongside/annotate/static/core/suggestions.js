// Suggestions are asked for only when they are to be shown, since the server notes who has seen which.

import { post, project } from "./api.js";
import { button, preference } from "./dom.js";

const wanted = preference("suggestions", true);

export const showsSuggestions = () => wanted.value && !project.person.hide_suggestions;

export const suggestionFor = async (place) =>
  showsSuggestions() ? post("suggestion", {}, place).catch(() => null) : null;

export function toggleSuggestions() {
  wanted.value = !wanted.value;
}

export const suggestionsButton = (onclick) =>
  !project.person.hide_suggestions &&
  button("Suggestions", "H", onclick, { "aria-pressed": String(showsSuggestions()) });
