// @generated from standalone/paste.js by `make bundle`. Do not edit.
function(){
function focused(){let element=document.activeElement;while(element?.shadowRoot?.activeElement)element=element.shadowRoot.activeElement;return element}function paste(text){const target=focused();if(!target||!document.hasFocus()||"contentWindow"in target)return;const clipboardData=new DataTransfer;clipboardData.setData("text/plain",text);const event=new ClipboardEvent(
"paste",{clipboardData,bubbles:true,cancelable:true,composed:true});if(event.clipboardData?.types.length&&!target.dispatchEvent(event))return"taken"}
return paste(...arguments)}
