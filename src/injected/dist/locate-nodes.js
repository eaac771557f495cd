// @generated from standalone/locate-nodes.js by `make bundle`. Do not edit.
function(){
function locateNodes(type,query,...starts){return starts.flatMap(start=>{if(type==="css")return[...start.querySelectorAll(query)];const found=document.evaluate(query,start,null,XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
const indices=Array.from({length:found.snapshotLength},(_,index)=>index);return indices.flatMap(index=>found.snapshotItem(index)??[])})}
return locateNodes(...arguments)}
