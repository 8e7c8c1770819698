// All that the Rust side imports. web/src/host.rs declares the same.

import { boot } from "./boot";

export { remember, rememberText } from "./boot";
export { CodeEditor } from "./editor";
export { keepFocus } from "./focus";
export { askBeforeLeaving, copy, download, onFragment, onStorage, revealLit, rove } from "./page";
export { makeSplitter } from "./splitter";
export { deleteText, loadText, onTextStored, storeText } from "./texts";

boot();
