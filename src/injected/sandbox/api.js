// The table of entry points.

import { actionabilityChecks, prepareAction } from "./actions/actionability.js";
import { verifyChecked, waitForCheckedState } from "./actions/check.js";
import { replaceCode, verifyCode } from "./actions/code.js";
import {
  findSearchField,
  inspectDropdown,
  reviewChoices,
  scrollToOption,
  verifyOptionChosen,
  waitForOption,
} from "./actions/combobox.js";
import { dropPoint, paceDrag, tookDrop, verifyDropped } from "./actions/drag.js";
import { commitField, fill } from "./actions/fill.js";
import { focus, focusForKeys, pinCaretHolder, pinFocusedElement } from "./actions/focus.js";
import { waitUntilQuiet } from "./actions/quiet.js";
import { scroll, scrollLargest, showElement } from "./actions/scroll.js";
import { selectNativeOptions, whyTypeAheadFailed } from "./actions/select.js";
import { nextPresses, verifyStepped } from "./actions/stepping.js";
import { insertAtFocus, showsTyped, startTyping, verifyTyped } from "./actions/type.js";
import { findFileInput, verifyUploaded, waitForOpenedFileInput, watchFileInput } from "./actions/upload.js";
import {
  reportAction,
  waitForLateActivity,
  watchFocusedElement,
  watchFromParentFrame,
} from "./actions/watch.js";
import { afterDiscovery, learnNodes, takeUnexaminedHosts } from "./discovery.js";
import {
  checkTimeZone,
  frameName,
  historyEntry,
  pageTitle,
  pageUrl,
  renewHistoryEntry,
  setContent,
  waitForLoad,
} from "./document.js";
import { pageText } from "./dom/text.js";
import { frameBoxInSlot, frameWindows, pointThroughFrame } from "./frames.js";
import { accessibilityTree } from "./queries/accessibility-tree.js";
import { landmark } from "./queries/landmark.js";
import { changedOutside, find, findAll, mapControls } from "./queries/map.js";
import { readAsMarkdown } from "./queries/markdown.js";
import { countElements, isLocatorVisible, pageHtml, readElement } from "./queries/read.js";
import { snapshot } from "./queries/snapshot.js";
import { waitForState, waitForText } from "./queries/wait.js";
import { annotate, holdResizes, pageMetrics, releaseResizes, shrink } from "./screenshot.js";
import { addTag, describeElements, dispatchOnElement, waitAndRead } from "./sdk.js";

/**
 * Maps the name by which the service calls an entry point to its function, which takes one JSON value,
 * and any nodes that the service has passed.
 * @type {Record<string, (args: any, nodes: Node[]) => unknown>}
 */
export const api = {
  addTag,
  aim: prepareAction,
  annotate,
  shrink,
  askedInput: waitForOpenedFileInput,
  caretHolder: pinCaretHolder,
  changedOutside,
  checks: actionabilityChecks,
  checkTimeZone,
  chooser: inspectDropdown,
  chosen: verifyOptionChosen,
  commit: commitField,
  count: countElements,
  describe: describeElements,
  dispatch: dispatchOnElement,
  dropped: verifyDropped,
  dropPoint,
  fileInput: findFileInput,
  fill,
  filledCode: verifyCode,
  find,
  findAll,
  focus,
  focused: pinFocusedElement,
  focusForKeys,
  frameBox: frameBoxInSlot,
  frameName,
  frameWindows,
  historyEntry,
  holdResizes,
  insert: insertAtFocus,
  isVisible: isLocatorVisible,
  landmark,
  lateActivity: waitForLateActivity,
  learnNodes,
  loaded: waitForLoad,
  map: afterDiscovery(mapControls),
  markdown: afterDiscovery(readAsMarkdown),
  metrics: pageMetrics,
  nextPresses,
  option: waitForOption,
  paceDrag,
  pageHtml,
  pageText,
  quiet: waitUntilQuiet,
  read: readElement,
  readOnceThere: waitAndRead,
  releaseResizes,
  renewHistoryEntry,
  replaceCode,
  report: reportAction,
  reviewChoices,
  scroll,
  scrollLargest,
  scrollToOption,
  searchField: findSearchField,
  select: selectNativeOptions,
  setContent,
  show: showElement,
  showsTyped,
  snapshot: afterDiscovery(snapshot),
  startTyping,
  stepped: verifyStepped,
  throughFrame: pointThroughFrame,
  ticked: verifyChecked,
  tickState: waitForCheckedState,
  title: pageTitle,
  tookDrop,
  tree: accessibilityTree,
  typed: verifyTyped,
  unexaminedHosts: takeUnexaminedHosts,
  uploaded: verifyUploaded,
  url: pageUrl,
  origin: () => self.origin,
  waitState: waitForState,
  waitText: waitForText,
  watch: watchFocusedElement,
  watchAround: watchFromParentFrame,
  watchFiles: watchFileInput,
  whyNotTypedTo: whyTypeAheadFailed,
};
