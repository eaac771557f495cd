// @generated from standalone/scroll-end.js by `make bundle`. Do not edit.
function(){
var QUIET_MS=120;var PATIENCE_MS=3e3;async function scrollEnd(){const deadline=performance.now()+PATIENCE_MS;let hasScrolled=true;const note=()=>hasScrolled=true;addEventListener("scroll",note,true);while(hasScrolled&&
performance.now()<deadline){hasScrolled=false;await new Promise(resolve=>setTimeout(resolve,QUIET_MS));if(!document.hidden)await new Promise(resolve=>requestAnimationFrame(resolve))}removeEventListener(
"scroll",note,true)}
return scrollEnd(...arguments)}
