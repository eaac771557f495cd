// @generated from standalone/dropdown.js by `make bundle`. Do not edit.
function(){
var OPENED=Symbol.for("vibium.openedSelect");function focused(){let element=document.activeElement;while(element?.shadowRoot?.activeElement)element=element.shadowRoot.activeElement;return element}function dropdown(request){
if(request!==void 0){const select2=Reflect.get(globalThis,OPENED);if(request==="close"&&select2?.matches(":open")){select2.blur();select2.focus({preventScroll:true})}const option=select2?.options[Number(
request)];if(!select2||!option||option.selected||option.matches(":disabled"))return;option.selected=true;select2.dispatchEvent(new Event("input",{bubbles:true,composed:true}));select2.dispatchEvent(new Event(
"change",{bubbles:true}));return}const select=focused();if(!(select instanceof HTMLSelectElement)||!select.matches(":open"))return;if(getComputedStyle(select,"::picker(select)").appearance==="base-sel\
ect")return;Reflect.set(globalThis,OPENED,select);const options=[...select.options].filter(option=>!option.hidden);return JSON.stringify(options.map(option=>({index:option.index,label:option.label,group:option.
closest("optgroup")?.label??"",selected:option.selected,disabled:option.matches(":disabled")})))}
return dropdown(...arguments)}
