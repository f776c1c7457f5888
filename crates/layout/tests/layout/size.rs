//! Deep and long pages. A layout that recursed without care would crash here, and an exponential one would never end.

use greenroom_protocol::{Finding, Question, Reach};

use crate::support::Page;

#[test]
fn no_depth_overflows_the_stack() {
    for display in ["block", "inline", "flex", "inline-flex", "grid", "table", "inline-block", "block; float: left"] {
        let body = format!(r#"{}<p id="leaf">a</p>{}"#, "<div>".repeat(2000), "</div>".repeat(2000));
        let css = format!("div {{ display: {display} }} p {{ margin: 0 }} body:has(p) {{ padding-top: 5px }}");
        let mut page = Page::new(&css, &body);
        assert_eq!(page.rect("leaf").map(|it| [it[1], it[3]]), Ok([5.0, 20.0]), "{display}");
        assert_eq!(page.reach("leaf"), Ok(Reach::Clear), "{display}");
    }
}

#[test]
fn long_pages_are_laid_out_to_their_ends() {
    let body = format!(r#"{}<div id="last"/>"#, "<div>a</div>".repeat(8000));
    for (css, top) in
        [("", 160_000.0), ("div { float: left; width: 25% }", 40_000.0), ("body { display: grid }", 80_000.0)]
    {
        let columns = "body { grid-template-columns: 1fr 1fr }";
        assert_eq!(Page::new(&format!("{css} {columns}"), &body[..]).rect("last").map(|it| it[1]), Ok(top), "{css}");
    }
}

#[test]
fn deeply_nested_css_is_survived() {
    let css =
        format!("p {{ color: red }} {} p {{ width: calc({}1px", "@media all {".repeat(50_000), "(".repeat(50_000));
    assert_eq!(Page::new(&css, r#"<p id="p"/>"#).style("p", "color").as_deref(), Ok("rgb(255, 0, 0)"));
}

#[test]
fn the_picture_keeps_text_as_text() {
    let mut page = Page::new("", r#"<p id="p" class="a'b">1 > 0</p>"#);
    let Ok(Finding::Texts(svg)) = page.ask(Question::Picture(vec![page.id("p")])) else { panic!() };
    assert!(
        svg[0].contains("class='marked'") && svg[0].contains("p#p.a&apos;b") && svg[0].contains("1 &gt; 0"),
        "{svg:?}"
    );
}
