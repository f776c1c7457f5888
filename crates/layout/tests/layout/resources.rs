//! Stylesheets, images and fonts, and the messages that bring them.

use greenroom_layout::Documents;
use greenroom_protocol::{Change, Finding, LayoutAnswer, LayoutRequest, Question, Sheet};

use crate::support::Page;

fn needs(page: &mut Page) -> Vec<String> {
    match page.document.ask(&Question::Overflow) {
        LayoutAnswer::Needs(urls) => urls.iter().map(|url| url.replace("http://localhost/", "")).collect(),
        _ => Vec::new(),
    }
}

fn give(page: &mut Page, path: &str, bytes: Option<&[u8]>) {
    page.document.give(format!("http://localhost/{path}"), bytes);
}

/// Results rest on what a session reads, so nothing may come from a cache without being asked for.
#[test]
fn every_document_asks_for_all_that_it_uses() {
    let css = "@import 'a.css'; @font-face { font-family: Used; src: url(gone.ttf), url(used.ttf) }
        @font-face { font-family: Unused; src: url(unused.ttf) } #text { font: 10px Used; float: left }";
    for height in [30.0, 30.0, 50.0] {
        let mut page =
            Page::new(css, r#"<img id="image" src="a.svg"/><img src="b.svg" hidden=""/><p id="text">iiiii</p>"#);
        assert_eq!(needs(&mut page), ["a.css", "a.svg", "gone.ttf"]);
        give(&mut page, "a.css", Some(format!("\u{feff}@import 'a.css'; img {{ height: {height}px }}").as_bytes()));
        give(&mut page, "a.svg", Some(br#"<?xml version="1.0"?><svg width="40" height="20"/>"#));
        give(&mut page, "gone.ttf", None);
        assert_eq!(needs(&mut page), ["used.ttf"]);
        give(&mut page, "used.ttf", Some(include_bytes!("../../fonts/LiberationMono-Regular.ttf")));
        assert_eq!(page.rect("image").unwrap()[2..], [2.0 * height, height]);
        assert_eq!(page.rect("text").unwrap()[2].round(), 30.0);
    }
}

#[test]
fn an_image_from_another_host_matters_unless_css_sizes_it() {
    for (css, expected) in
        [("img { width: 9px }", Err("image: src".into())), ("img { width: 9px; height: 9px }", Ok(9.0))]
    {
        let mut page = Page::new(css, r#"<img id="image" src="https://example.com/a.png"/>"#);
        page.document.apply(Change::Unreachable("https://example.com/a.png".into()));
        assert_eq!(page.rect("image").map(|it| it[3]), expected);
    }
}

#[test]
fn css_that_only_chromium_knows_is_not_dropped() {
    for css in [
        "p, ::-webkit-scrollbar-thumb:hover { color: red }",
        "p:dir(ltr) { color: red }",
        "@media (prefers-reduced-motion: no-preference) and (not (forced-colors)) { p { color: red } }",
        "@supports (text-wrap: balance) and (-webkit-line-clamp: 2) { p { color: red } }",
        "p { color: red } p, ::-moz-focus-inner { color: blue }",
        "/* { */ p { --x: { a: b }; content: '}'; & b { color: blue } color: red",
    ] {
        assert_eq!(Page::new(css, r#"<p id="p"/>"#).style("p", "color").as_deref(), Ok("rgb(255, 0, 0)"), "{css}");
    }
}

#[test]
fn a_panic_costs_one_answer_and_its_document() {
    let mut documents = Documents::default();
    let mut ask =
        |document, changes| documents.answer(LayoutRequest { document, changes, question: Question::Visible(1) }, &[]);
    let root = || vec![Change::Element(1, "html".into(), Vec::new()), Change::Children(0, vec![1])];
    let visible = |flag| LayoutAnswer::Found(Finding::Flag(flag));
    assert_eq!([ask(1, root()), ask(2, root())], [visible(true), visible(true)]);
    let faulty = vec![Change::Resource("a".into(), Some(9)), Change::Define(7, "html { display: none }".into())];
    assert!(matches!(ask(1, faulty), LayoutAnswer::Broken(_)));
    assert_eq!([ask(1, Vec::new()), ask(2, Vec::new())], [visible(false), visible(true)]);
    let sheets = Change::Sheets(vec![Sheet { text: 7, url: String::new(), media: String::new() }]);
    assert_eq!(ask(2, vec![sheets]), visible(false));
}

/// The start of a JPEG of 40 by 20 pixels, whose Exif data has this orientation.
fn photograph(orientation: u8) -> Vec<u8> {
    let exif = b"\xff\xd8\xff\xe1\0\x22Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0";
    [&exif[..], &[orientation, 0, 0, 0, 0, 0, 0], b"\xff\xc0\0\x0b\x08\0\x14\0\x28\x01\x01\x11\0"].concat()
}

#[test]
fn a_photograph_is_turned_as_its_exif_data_says() {
    for (orientation, size) in [(1, [40.0, 20.0]), (3, [40.0, 20.0]), (6, [20.0, 40.0]), (8, [20.0, 40.0])] {
        let mut page = Page::new("", r#"<img id="image" src="a.jpg"/>"#);
        give(&mut page, "a.jpg", Some(&photograph(orientation)));
        assert_eq!(page.rect("image").unwrap()[2..], size);
    }
}
