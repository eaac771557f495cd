// @generated from standalone/guard-resizes.js by `make bundle`. Do not edit.
function(){
var RESIZES_HELD_UNTIL=Symbol.for("vibium.resizesHeldUntil");function guardResizes(){if(window!==top)return;const guard=event=>{if(Date.now()<Reflect.get(globalThis,RESIZES_HELD_UNTIL))event.stopImmediatePropagation()};
for(const target of[window,visualViewport])target?.addEventListener("resize",guard)}
return guardResizes(...arguments)}
