// @generated from standalone/press-without-click.js by `make bundle`. Do not edit.
function(){
var LONGEST_TAP_MS=400;function pressWithoutClick(){const options={capture:true,once:true,passive:false};let began=Infinity;addEventListener("touchstart",event=>began=event.timeStamp,options);addEventListener(
"touchend",event=>event.timeStamp-began>LONGEST_TAP_MS&&event.preventDefault(),options)}
return pressWithoutClick(...arguments)}
