// @generated from standalone/names-paper.js by `make bundle`. Do not edit.
function(){
function hasPaperRule(parent){try{return[...parent.cssRules].some(rule=>{if(rule instanceof CSSPageRule)return!["","auto"].includes(rule.style.getPropertyValue("size"));if(rule instanceof CSSImportRule)
return rule.styleSheet!==null&&hasPaperRule(rule.styleSheet);return rule instanceof CSSGroupingRule&&hasPaperRule(rule)})}catch{return false}}function namesPaper(){return[...document.styleSheets].some(
hasPaperRule)}
return namesPaper(...arguments)}
