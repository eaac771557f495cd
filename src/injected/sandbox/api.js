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
import { changedOutside, find, findAll, mapControls } from "./queries/map.js";
import { countElements, isLocatorVisible, pageHtml, readElement } from "./queries/read.js";
import { waitForState, waitForText } from "./queries/wait.js";
import { annotate, holdResizes, pageMetrics, releaseResizes } from "./screenshot.js";
import { addTag, describeElements, dispatchOnElement, waitAndRead } from "./sdk.js";

/**
 * Maps the name by which the service calls an entry point to its function, which takes one JSON value.
 * @type {Record<string, (args: any) => unknown>}
 */
export const api = {
  addTag,
  aim: prepareAction,
  annotate,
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
  lateActivity: waitForLateActivity,
  loaded: waitForLoad,
  map: mapControls,
  metrics: pageMetrics,
  nextPresses,
  option: waitForOption,
  paceDrag,
  pageHtml,
  pageText,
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
  startTyping,
  stepped: verifyStepped,
  throughFrame: pointThroughFrame,
  ticked: verifyChecked,
  tickState: waitForCheckedState,
  title: pageTitle,
  tookDrop,
  tree: accessibilityTree,
  typed: verifyTyped,
  uploaded: verifyUploaded,
  url: pageUrl,
  waitState: waitForState,
  waitText: waitForText,
  watch: watchFocusedElement,
  watchAround: watchFromParentFrame,
  watchFiles: watchFileInput,
  whyNotTypedTo: whyTypeAheadFailed,
};
