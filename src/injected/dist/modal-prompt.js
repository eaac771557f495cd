// @generated from standalone/modal-prompt.js by `make bundle`. Do not edit.
function(){
var HAS_INPUT=Symbol.for("vibium.hasInput");var PROBE_TIME=5e3;function modalPrompt(request){if(request==="hasFocus")return document.hasFocus();if(request==="hasInput")return Reflect.get(globalThis,HAS_INPUT)!==
false;if(request==="stop")return stop();let blurredAt=-Infinity;addEventListener("blur",event=>{if(!event.isTrusted)return;blurredAt=event.timeStamp;Reflect.set(globalThis,HAS_INPUT,false);request("bl\
ur")});const swallow=event=>{if(event.code!=="MetaRight"||event.timeStamp>blurredAt+PROBE_TIME)return;Reflect.set(globalThis,HAS_INPUT,true);event.stopImmediatePropagation()};addEventListener("keydown",
swallow,true);addEventListener("keyup",swallow,true)}
return modalPrompt(...arguments)}
