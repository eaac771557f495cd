// @generated from standalone/clipboard.js by `make bundle`. Do not edit.
function(){
function clipboard(text){if(text===void 0)return document.querySelector("textarea")?.dataset.pasted;const field=document.createElement("textarea");field.addEventListener("copy",event=>{event.clipboardData?.
setData("text/plain",text);event.preventDefault()});field.addEventListener("paste",event=>{field.dataset.pasted=event.clipboardData?.getData("text/plain");event.preventDefault()});field.value="-";document.
documentElement.append(field);field.focus();field.select()}
return clipboard(...arguments)}
