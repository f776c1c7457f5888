//! An answer is refused if it rests on something that is not modelled, and only then.

use greenroom_protocol::{Change, Finding, Question, Reach};

use crate::support::Page;

const AROUND: &str = r#"<p id="before">a</p><div id="odd"><p id="inside">b</p></div><button id="after">c</button>"#;

#[test]
fn what_comes_before_is_answered_and_what_follows_is_refused() {
    for (css, property) in [
        ("#odd { columns: 2 }", "column-count"),
        ("#odd { writing-mode: vertical-rl }", "writing-mode"),
        ("#odd { display: grid; grid-template-columns: subgrid }", "grid-template-columns"),
        ("#odd { display: -webkit-box }", "display"),
        ("#odd { zoom: 2 }", "zoom"),
        ("#odd { display: flex; align-items: last baseline }", "align-items"),
        ("#odd::first-letter { font-size: 3em }", "font-size"),
        ("#odd { animation: grow 1s infinite } @keyframes grow { to { height: 9px } }", "height"),
        ("@container style(--dense: 1) { #odd { height: 9px } }", "height"),
        ("#odd { line-height: normal; height: 2lh }", "height"),
        ("#odd { text-emphasis: dot }", "text-emphasis"),
        ("#odd { -webkit-columns: 2 }", "column-count"),
    ] {
        let (mut page, refusal) = (Page::new(css, AROUND), format!("odd: {property}"));
        assert_eq!(page.rect("before"), Ok([0.0, 16.0, 1280.0, 20.0]), "{css}");
        assert_eq!(page.rect("inside"), Err(refusal.clone()), "{css}");
        assert_eq!(page.rect("after"), Err(refusal), "{css}");
        assert_eq!(page.reach("after"), Ok(Reach::Clear), "{css}");
        assert_eq!(page.style("after", "color").as_deref(), Ok("rgb(0, 0, 0)"), "{css}");
    }
}

#[test]
fn a_box_of_fixed_size_or_out_of_the_flow_moves_nothing() {
    let mut page = Page::new("p { margin: 0 } button { display: block } #odd { columns: 2; height: 50px }", AROUND);
    assert_eq!(page.rect("odd"), Ok([0.0, 20.0, 1280.0, 50.0]));
    assert_eq!(page.rect("after").map(|it| it[1]), Ok(70.0));
    let mut page = Page::new("#odd { position: absolute; top: anchor(bottom) }", AROUND);
    assert_eq!(page.rect("odd"), Err("odd: position-anchor".into()));
    assert!(page.rect("after").is_ok());
}

#[test]
fn the_refusal_names_the_one_that_matters() {
    let body = r#"<div id="a" style="height: 9px">a</div><div id="b">b</div><p id="p">p</p><div id="c">c</div>"#;
    assert_eq!(Page::new("div { columns: 2 }", body).rect("p"), Err("b: column-count".into()));
}

#[test]
fn two_guesses_do_not_cancel_out() {
    let body = r#"<div><b id="left">☃</b><i id="middle">x</i><b>☃</b></div>"#;
    assert!(Page::new("div { text-align: center }", body).rect("middle").is_err());
}

#[test]
fn a_missing_glyph_matters_only_where_its_size_could() {
    let body = r#"<p id="text">Saved <span id="mark">✓</span></p><p id="next">b</p>"#;
    let mut page = Page::new("", body);
    assert_eq!(page.rect("mark"), Err("mark: font-family".into()));
    assert_eq!(page.rect("next"), Ok([0.0, 52.0, 1280.0, 20.0]));
    assert_eq!(page.overflow(), Ok(vec![]));
    assert_eq!(Page::new("p { line-height: normal }", body).rect("next"), Err("mark: font-family".into()));
}

#[test]
fn overflow_is_refused_only_if_it_could_differ() {
    assert_eq!(Page::new("#odd { columns: 2 }", AROUND).overflow(), Ok(vec![]));
    let wide = "#odd { columns: 2 } #inside { width: 900px }";
    assert_eq!(Page::new(wide, AROUND).overflow(), Err("odd: column-count".into()));
    let vertical = "#inside { writing-mode: vertical-lr }";
    assert_eq!(Page::new(vertical, AROUND).overflow(), Err("inside: writing-mode".into()));
    assert_eq!(Page::new(&format!("{vertical} #odd {{ overflow: auto }}"), AROUND).overflow(), Ok(vec![]));
    let sliding = "#odd { animation: slide 1s infinite } @keyframes slide { to { translate: 100% } }";
    assert_eq!(Page::new(sliding, AROUND).overflow(), Err("odd: translate".into()));
}

#[test]
fn a_style_query_leaves_only_its_own_properties_unknown() {
    let mut page = Page::new("@container style(--late: 1) { #odd { color: red } }", AROUND);
    assert_eq!(page.style("inside", "color"), Err("inside: color".into()));
    assert_eq!(page.style("odd", "display").as_deref(), Ok("block"));
    assert!(page.rect("after").is_ok());
}

#[test]
fn what_a_style_query_may_hide_or_show_blocks_a_click() {
    let css =
        "#odd { display: none; position: fixed; inset: 0 } @container style(--open: 1) { #odd { display: block } }";
    let mut page = Page::new(css, AROUND);
    assert_eq!(page.ask(Question::Visible(page.id("inside"))), Err("odd: display".into()));
    assert_eq!(page.ask(Question::Visible(page.id("after"))), Ok(Finding::Flag(true)));
    assert_eq!(page.reach("after"), Err("odd: display".into()));
}

#[test]
fn a_font_from_another_host_leaves_the_width_of_its_text_unknown() {
    let url = "https://fonts.example.com/css2?family=Open+Sans:wght@400";
    let css = format!("@import url({url}); #odd {{ font-family: 'Open Sans' }}");
    let mut page = Page::new(&css, r#"<p id="odd"><b id="word">a</b></p><p id="next">b</p>"#);
    page.document.apply(Change::Unreachable(url.into()));
    assert_eq!(page.rect("word").map_err(|it| it.ends_with("font-family")), Err(true));
    assert_eq!(page.overflow(), Ok(vec![]));
    let mut page = Page::new("@import url(https://example.com/all.css);", AROUND);
    page.document.apply(Change::Unreachable("https://example.com/all.css".into()));
    assert_eq!(page.rect("before"), Err(": @import".into()));
}
