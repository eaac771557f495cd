// @generated from standalone/embed.js by `make bundle`. Do not edit.
function(){
function embed(url){return new Promise(resolve=>{const frame=document.createElement("iframe");frame.onload=()=>resolve([frame.contentWindow]);frame.src=url;document.documentElement.append(frame)})}
return embed(...arguments)}
