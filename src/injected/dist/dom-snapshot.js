// @generated from standalone/dom-snapshot.js by `make bundle`. Do not edit.
function(){
function native(element){if(!(element instanceof HTMLFormElement))return element;const get=(_,name)=>{const value=Reflect.get(HTMLFormElement.prototype,name,element);return typeof value==="function"?value.
bind(element):value};return new Proxy({},{get})}var PASSWORD_FIELDS="input[type=password i], input[autocomplete*=password i], input[name*=password i]";function domSnapshot(){const maxDepth=110;let budget=8e6;const windows=[];const passwords=[];const customElements=new Set;const withinBudget=text=>(budget-=text.length+8)>0?text:"";const css=sheet=>{if(!sheet)
return void 0;if(sheet.disabled)return"";const base=sheet.href??document.baseURI;const ruleText=rule=>(rule instanceof CSSImportRule&&!rule.media.length?css(rule.styleSheet):void 0)??rule.cssText.replace(
/url\("(?!data:|#)([^"]*)"\)/g,(whole,url)=>URL.canParse(url,base)?`url("${new URL(url,base)}")`:whole);try{return Array.from(sheet.cssRules,ruleText).join("\n")}catch{return void 0}};const adopted=root=>Array.
from(root.adoptedStyleSheets,sheet=>["template",{__playwright_style_sheet_:withinBudget(css(sheet)??"")}]);const attributesOf=element=>{const found=Object.fromEntries(Array.from(native(element).attributes,
({name,value})=>[name,withinBudget(value)]));if(element instanceof HTMLInputElement||element instanceof HTMLTextAreaElement){found.__playwright_value_=withinBudget(element.value);if(element.matches(PASSWORD_FIELDS)){
passwords.push(element.value);delete found.value;found.__playwright_value_=element.value&&"********"}if("checked"in element&&element.checked!==element.defaultChecked){found.__playwright_checked_=`${element.
checked}`}}else if(element instanceof HTMLOptionElement){found.__playwright_selected_=`${element.selected}`}else if(element instanceof HTMLImageElement){found.__playwright_current_src__=withinBudget(element.
currentSrc)}else if(element instanceof HTMLDialogElement&&element.matches(":modal")){delete found.open;found.__playwright_dialog_open_="modal"}else if(native(element).localName==="iframe"||native(element).
localName==="frame"){delete found.srcdoc;found.src=`/snapshot/#${windows.push(element.contentWindow)-1}`}if("popover"in found&&native(element).matches(":popover-open"))found.__playwright_popover_open_=
"true";if(native(element).scrollTop)found.__playwright_scroll_top_=`${native(element).scrollTop}`;if(native(element).scrollLeft)found.__playwright_scroll_left_=`${native(element).scrollLeft}`;return found};
const childrenOf=(parent,depth)=>{const written=[];for(let node=native(parent).firstChild;node&&budget>0&&depth<maxDepth;node=native(node).nextSibling){if(node instanceof Text)written.push(withinBudget(
node.data));else if(node instanceof Element&&!isLeftOut(node))written.push(write(node,depth+1))}return written};const isLeftOut=element=>native(element).matches("script, noscript, base, meta[http-equi\
v]");const write=(element,depth)=>{const name=withinBudget(native(element).nodeName);if(element instanceof HTMLStyleElement||element instanceof HTMLLinkElement){const rules=css(element.sheet);if(rules!==
void 0)return["STYLE",element.media?{media:element.media}:{},withinBudget(rules)]}if(native(element).localName.includes("-")&&element.matches(":defined"))customElements.add(native(element).localName);
const attributes=attributesOf(element);let children=childrenOf(element,depth);const shadow=native(element).shadowRoot;if(shadow){const inside=[...childrenOf(shadow,depth+1),...adopted(shadow)];children.
unshift(["template",{__playwright_shadow_root_:"open"},...inside])}if(element===document.head)children.unshift(["BASE",{href:document.baseURI}]);if(element===document.body){attributes.__playwright_custom_elements__=
[...customElements].join(",");if(customElements.size===0)delete attributes.__playwright_custom_elements__;children=children.concat(adopted(document))}return[name,attributes,...children]};const html=write(
document.documentElement,0);const viewport={width:innerWidth,height:innerHeight};return[JSON.stringify({url:location.href,doctype:document.doctype?.name,html,viewport,passwords}),...windows]}
return domSnapshot(...arguments)}
