// @generated from standalone/dropdown.js by `make bundle`. Do not edit.
function(){
var OPENED=Symbol.for("vibium.openedSelect");function focused(){let element=document.activeElement;while(element?.shadowRoot?.activeElement)element=element.shadowRoot.activeElement;return element}function dropdown(index){
if(index!==void 0){const select2=Reflect.get(globalThis,OPENED);const option=select2?.options[Number(index)];if(!select2)return;if(option&&!option.selected&&!option.matches(":disabled")){option.selected=
true;select2.dispatchEvent(new Event("input",{bubbles:true,composed:true}));select2.dispatchEvent(new Event("change",{bubbles:true}))}if(select2.matches(":open")&&select2===focused()){select2.blur();select2.
focus({preventScroll:true})}return}const select=focused();if(!(select instanceof HTMLSelectElement)||!select.matches(":open"))return;if(getComputedStyle(select,"::picker(select)").appearance==="base-s\
elect")return;Reflect.set(globalThis,OPENED,select);const options=[...select.options].filter(option=>!option.hidden);return JSON.stringify(options.map(option=>({index:option.index,label:option.label,group:option.
closest("optgroup")?.label??"",selected:option.selected,disabled:option.matches(":disabled")})))}
return dropdown(...arguments)}
