//! Container queries are answered from the sizes of their containers, or else refused.

use greenroom_protocol::Change;

use crate::support::Page;

const NESTED: &str = r#"<div id="outer"><div id="inner"><p id="p">a</p></div><b id="beside">b</b></div>"#;
const CONTAINERS: &str = "#outer { container: page / inline-size; display: flex; font-size: 10px }
    #inner { container-type: inline-size; width: 300px; padding: 10px }";

fn is_red(page: &mut Page) -> Result<bool, String> {
    page.style("p", "color").map(|color| color == "rgb(255, 0, 0)")
}

#[test]
fn a_query_asks_the_nearest_container_that_can_answer_it() {
    for (query, holds) in [
        ("(width = 300px)", true),
        ("(min-width: 301px)", false),
        ("not (inline-size > 30em)", true),
        ("(width > 18rem) and (width < 19rem)", true),
        ("page (width > 1000px)", true),
        ("other (width > 0px)", false),
        ("(width < 1px), page (width > 1px)", true),
        ("(height >= 0px)", false),
    ] {
        let css = format!("{CONTAINERS} @container {query} {{ p {{ color: red }} }}");
        assert_eq!(is_red(&mut Page::new(&css, NESTED)), Ok(holds), "{query}");
    }
}

#[test]
fn a_container_may_be_sized_by_the_query_of_another() {
    let css = "@container page (width < 500px) { #inner { width: 100px } }
        p { @container (width < 200px) { @container page (width > 1px) { color: red } } }";
    let mut page = Page::new(&format!("{CONTAINERS} {css}"), NESTED);
    for (width, expected) in [(1280.0, false), (390.0, true), (1280.0, false)] {
        page.document.apply(Change::Viewport(width, 800.0));
        assert_eq!(is_red(&mut page), Ok(expected));
    }
}

#[test]
fn it_is_refused_only_if_what_is_not_modelled_could_turn_it() {
    let unsure = "#inner { flex: 1 } #beside { writing-mode: vertical-rl }";
    for (query, expected) in [("(width > 600px)", Err("p: color".into())), ("(width > 2000px)", Ok(false))] {
        let css = format!("{CONTAINERS} {unsure} @container {query} {{ p {{ color: red }} }}");
        assert_eq!(is_red(&mut Page::new(&css, NESTED)), expected, "{query}");
    }
}

#[test]
fn units_are_those_of_the_nearest_container_or_else_of_the_viewport() {
    let mut page = Page::new(&format!("{CONTAINERS} p {{ width: calc(10cqi + 1px); height: 1.5cqh }}"), NESTED);
    assert_eq!(page.rect("p").unwrap()[2..], [31.0, 12.0]);
    let mut page = Page::new(CONTAINERS, r#"<div id="inner"><p id="p" style="width: 50cqw"/></div>"#);
    assert_eq!(page.rect("p").unwrap()[2], 150.0);
    let passed_on = format!("{CONTAINERS} #outer {{ --gap: 2cqi }} p {{ margin: var(--gap) }}");
    assert_eq!(Page::new(&passed_on, NESTED).rect("p"), Err("outer: container-type".into()));
}
