// @generated from standalone/locate-nodes.js by `make bundle`. Do not edit.
function(){
function withText(locator,node,depth){const inChildren=left=>[...node.children].flatMap(child=>withText(locator,child,left));if(!(node instanceof Element))return inChildren(depth);if(!(node instanceof
HTMLElement))return[];const[text,wanted]=[node.innerText,locator.value].map(it=>locator.ignoreCase?it.toUpperCase():it);if(!text.includes(wanted))return[];const inner=depth>0?inChildren(depth-1):[];if(inner.
length)return inner;return locator.matchType==="partial"||text===wanted?[node]:[]}function locateNodes(locator,...starts){const{type,value}=locator;if(!value)throw new SyntaxError("the locator is empt\
y");if(!starts.every(start=>start?.querySelectorAll))return null;return starts.flatMap(start=>{if(type==="css")return[...start.querySelectorAll(value)];if(type==="innerText")return withText(locator,start,
locator.maxDepth??Infinity);const found=document.evaluate(value,start,null,XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);const indices=Array.from({length:found.snapshotLength},(_,index)=>index);return indices.
flatMap(index=>found.snapshotItem(index)??[])})}
return locateNodes(...arguments)}
