//! What stands in the way of a click, and what runs past the width.

use greenroom_protocol::{Change, ElementState, Finding, Metric, Question, Reach, ScrollAlignment};

use crate::support::Page;

const BUTTON: &str = r#"<div id="outer"><button id="button">Pay</button></div><div id="other">x</div>"#;

#[test]
fn a_click_lands_on_what_is_painted_last() {
    let cover = "#other { position: fixed; inset: 0 }";
    for (css, is_covered) in [
        ("", true),
        ("#other { pointer-events: none }", false),
        ("body { pointer-events: none } #other, #button { pointer-events: all }", true),
        ("#other { visibility: hidden }", false),
        ("#other { z-index: -1 }", false),
        ("#other { clip-path: circle(10px) }", false),
        ("#other { translate: 100% }", false),
        ("#button { position: relative; z-index: 1 }", false),
        ("#button { position: relative; z-index: 1 } #outer { opacity: 0.9 }", true),
    ] {
        let mut page = Page::new(&format!("{cover} {css}"), BUTTON);
        let expected = if is_covered { Reach::Covered { by: page.id("other") } } else { Reach::Clear };
        assert_eq!(page.reach("button"), Ok(expected), "{css}");
    }
}

#[test]
fn a_user_scrolls_to_the_target_if_that_is_possible() {
    let far = "#button { margin-top: 3000px } #other { height: 3000px }";
    for css in [
        "",
        "#outer { height: 50px; overflow: auto }",
        "body::after { content: ''; position: fixed; inset: 500px 0 0 }",
    ] {
        assert_eq!(Page::new(&format!("{far} {css}"), BUTTON).reach("button"), Ok(Reach::Clear), "{css}");
    }
    let mut page = Page::new(&format!("{far} #outer {{ height: 50px; overflow: hidden }}"), BUTTON);
    assert_eq!(page.reach("button"), Ok(Reach::Clipped { by: page.id("outer") }));
    assert_eq!(
        Page::new("#button { position: fixed; top: 900px }", BUTTON).reach("button"),
        Ok(Reach::Clipped { by: 0 })
    );
}

#[test]
fn the_element_that_hides_or_disables_the_target_is_named() {
    let mut page = Page::new("#outer { display: none }", BUTTON);
    assert_eq!(page.reach("button"), Ok(Reach::Hidden { by: page.id("outer") }));
    let mut page = Page::new("#outer { pointer-events: none }", BUTTON);
    assert_eq!(page.reach("button"), Ok(Reach::Inert { by: page.id("outer") }));
    let mut page = Page::new("", &format!(r#"{BUTTON}<dialog id="dialog" open=""><a id="close">x</a></dialog>"#));
    page.document.apply(Change::State(page.id("dialog"), ElementState::Modal, true));
    assert_eq!(page.reach("button"), Ok(Reach::Inert { by: page.id("dialog") }));
    assert_eq!(page.reach("close"), Ok(Reach::Clear));
}

#[test]
fn a_control_is_reached_through_its_label() {
    let css = "input { position: absolute; clip: rect(0, 0, 0, 0) }";
    let mut page =
        Page::new(css, r#"<input id="a" type="radio"/><label for="a">A</label><input id="b" type="radio"/>"#);
    assert_eq!(page.reach("a"), Ok(Reach::Clear));
    assert_eq!(page.reach("b"), Ok(Reach::Clipped { by: page.id("b") }));
}

#[test]
fn scrolling_moves_boxes_and_sticky_ones_stay() {
    let css = "#list { height: 100px; overflow: auto } #head { position: sticky; top: 0 } #end { margin-top: 460px }";
    let mut page = Page::new(css, r#"<div id="list"><div id="head">a</div><div id="end">b</div></div>"#);
    let (list, nearest) = (page.id("list"), ScrollAlignment::Nearest);
    assert_eq!(
        page.ask(Question::ScrollIntoView(page.id("end"), nearest, nearest)),
        Ok(Finding::Scrolls(vec![(list, 0.0, 400.0)]))
    );
    page.document.apply(Change::Scroll(list, 0.0, 9999.0));
    assert_eq!(page.ask(Question::Metric(list, Metric::ScrollTop)), Ok(Finding::Number(400.0)));
    assert_eq!(["head", "end"].map(|name| page.rect(name).unwrap()[1]), [0.0, 80.0]);
}

#[test]
fn only_what_no_box_contains_runs_past_the_width() {
    for (css, by) in [
        ("", Some(20.0)),
        ("#outer { overflow: auto }", None),
        ("#outer { overflow: clip } #button { position: absolute }", Some(20.0)),
        ("#outer { overflow: clip; position: relative } #button { position: absolute }", None),
        ("#button { scale: 0.5 }", None),
        ("#button { position: fixed; left: 100% }", None),
        ("#button { position: fixed; left: 10px }", Some(30.0)),
        ("body { overflow-x: hidden }", Some(20.0)),
    ] {
        let mut page = Page::new(&format!("#button {{ width: 1300px }} {css}"), BUTTON);
        assert_eq!(page.overflow(), Ok(Vec::from_iter(by.map(|by| (page.id("button"), by)))), "{css}");
    }
}

#[test]
fn a_point_in_a_picture_hits_the_shape_that_is_painted_there() {
    let mut page = Page::new("svg { display: block }", r#"<svg id="svg" width="200" height="100"/>"#);
    let shapes = [
        ("circle", "cx=10 cy=10 r=10"),
        ("rect", "x=30 y=0 width=20 height=20 fill=none stroke=red stroke-width=2"),
        ("line", "x1=0 y1=40 x2=100 y2=40 stroke=red stroke-dasharray=2"),
    ];
    let (svg, circle, rect, line) = (page.id("svg"), 101, 102, 103);
    let tags = [(svg, ("svg", "width=200 height=100 viewBox=0,0,100,50"))].into_iter().chain((circle..).zip(shapes));
    for (id, (tag, attributes)) in tags {
        let attributes = attributes.split(' ').filter_map(|it| it.split_once('=')).map(|(a, b)| (a.into(), b.into()));
        page.document.apply(Change::Foreign(id, "http://www.w3.org/2000/svg".into(), tag.into(), attributes.collect()));
    }
    page.document.apply(Change::Children(svg, vec![circle, rect, line]));
    let mut topmost = |x, y| match page.ask(Question::ElementsAt(x, y))? {
        Finding::Nodes(nodes) => Ok::<_, String>(nodes[0]),
        other => panic!("{other:?}"),
    };
    assert_eq!([topmost(20.0, 20.0), topmost(2.0, 2.0)], [Ok(circle), Ok(svg)]);
    assert_eq!([topmost(61.0, 20.0), topmost(80.0, 20.0)], [Ok(rect), Ok(svg)]);
    assert_eq!(topmost(50.0, 80.0), Err(": pointer-events".into()));
}

#[test]
fn scrolling_keeps_margins_and_padding_and_rests_at_a_snap_position() {
    let body = r#"<div id="list"><p/><p id="second"/><p/><p/></div>"#;
    let list = "#list { display: flex; width: 100px; overflow: auto } p { flex: none; width: 80px; height: 9px }";
    for (css, left) in [
        ("", 80.0),
        ("p { scroll-margin: 0 calc(1rem - 6px) }", 70.0),
        ("#list { scroll-padding-inline: 20% 0 } p { scroll-margin-left: 5px }", 55.0),
    ] {
        let mut page = Page::new(&format!("{list} {css}"), body);
        let question = Question::ScrollIntoView(page.id("second"), ScrollAlignment::Nearest, ScrollAlignment::Start);
        assert_eq!(page.ask(question), Ok(Finding::Scrolls(vec![(page.id("list"), left, 0.0)])), "{css}");
    }
    let css = format!("{list} #list {{ scroll-snap-type: x mandatory }} p {{ scroll-snap-align: center }}");
    let mut page = Page::new(&css, body);
    page.document.apply(Change::Scroll(page.id("list"), 50.0, 0.0));
    assert_eq!(page.rect("second").map(|it| it[0]), Ok(10.0));
}

#[test]
fn an_item_with_auto_margins_overflows_at_its_end() {
    let css = "#outer { display: flex; flex-direction: column } #button { width: 1300px; margin: auto }";
    let mut page = Page::new(css, BUTTON);
    assert_eq!(page.overflow(), Ok(vec![(page.id("button"), 20.0)]));
}
