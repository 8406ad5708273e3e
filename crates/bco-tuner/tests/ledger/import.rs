//! Earlier rounds from CSV.

use std::io::{self, Read};

use bco_tuner::{Report, Request, Settings, Tuner};

use crate::{Scripted, assert_refused, column, in_context, play, settings, tuner};

const KNOBS: &str = "max_size=0:5000 policy=lru,lfu";

fn imported(table: impl AsRef<[u8]>) -> Tuner<Scripted> {
    let mut tuner = tuner(KNOBS);
    tuner.import(table.as_ref()).unwrap();
    tuner
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let clean = "max_size,policy,loss\n1250,lru,-0.5\n2.5,lfu,\n";
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let tables: [Vec<u8>; 10] = [
        clean.into(),
        utf16,
        "\u{feff}max_size,policy,loss\r\n\r\n1250,lru,-0.5\r\n,,\r\n2.5,lfu,NA\r\n".into(),
        "Cache trial, March\n\nLoss ; Max Size ; POLICY\n-0,5;1.250;LRU\n;2,5;Lfu".into(),
        "sep=\t\nknob:max_size\tknob:policy\tloss\n1 250\tlru\t−5E-1\n2.5\tlfu\n".into(),
        "\"max_size\",\"policy\",\"loss\",\n\"1,250\",\"lru\",\"-0.5\",\n2.5,lfu,skip,\n".into(),
        "round,max_size,policy,loss\n8,2.5,lfu,\n7,1250,lru,-0.5\n".into(),
        "max_size,policy,loss\r1250,lru,-0.5\rmax_size,policy,loss\r2.5,lfu,\r".into(),
        b"note,max_size,policy,loss\ncaf\xe9,1250,lru,-0.5\n\"two\nlines\",2.5,lfu,\n".into(),
        "max_size|policy|loss\n1250.000|lru|-.500\n2.500|lfu|#N/A\n".into(),
    ];
    for table in tables {
        let tuner = imported(&table);
        let read = ["knob:max_size", "knob:policy", "loss"].map(|name| column(&tuner, name));
        assert_eq!(read, ["1250,2.5", "lru,lfu", "-0.5,"], "{}", String::from_utf8_lossy(&table));
    }
}

#[test]
fn one_bad_row_refuses_the_table_and_is_named() {
    let mut tuner = tuner(KNOBS);
    let after_a_good_row = |row| format!("max_size,policy,loss,note\r\n1,lru,1,\r\n\r\n{row}\r\n");
    for (row, cause) in [
        ("1,lru,fast", "line 4: column \"loss\": \"fast\" is not a number"),
        ("1,lru,inf", "from -1e100 to 1e100"),
        (",lru,1", "column \"max_size\": it has no value"),
        ("1,fifo,1", "\"fifo\" is not one of lru, lfu"),
        ("1e6,lru,1", "within a range's width"),
        ("1,lru,1,5,x", "it has 5 cells, and the header 4"),
        ("\"1,250\",lru,1", "may be 1250 or 1.25"),
        ("1,lru,1,\"note\n2,lru,2,", "never closed"),
    ] {
        assert_refused(tuner.import(after_a_good_row(row).as_bytes()), cause);
    }
    for (table, cause) in [
        ("", "found no header"),
        ("1,lru,1", "found no header"),
        ("max_size;loss\n1;1", "no column for knob \"policy\""),
        ("max_size,policy,cost\n1,lru,1", "no column for `loss`"),
        ("max_size,policy,loss,loss\n1,lru,1,2", "several columns for \"loss\""),
        ("max_size,policy,loss\n", "no rows"),
    ] {
        assert_refused(tuner.import(table.as_bytes()), cause);
    }
    assert_eq!((tuner.status().imported, tuner.strategy().calls.len()), (0, 0));
}

#[test]
fn a_file_past_the_limits_is_refused() {
    let rows = "x,loss\n".to_owned() + &"0,1\n".repeat(2_000_001);
    assert_refused(tuner("x=0:1").import(rows.as_bytes()), "limit of 2000000 rows");
    assert_refused(tuner(KNOBS).import(io::repeat(b'0').take(u64::MAX)), "larger than the limit");
}

#[test]
fn imported_rounds_come_first_with_replicas_of_their_own() {
    let mut tuner = tuner("x=0:1");
    play(&mut tuner, [9.0]);
    let first = "x,loss,replica\n0,1,a\n0,2,b\n0,fail,a\n";
    assert_eq!(tuner.import(first.as_bytes()).unwrap().rounds, 3);
    assert_eq!(tuner.import(&b"x,loss\n1,4\n"[..]).unwrap().rounds, 1);
    assert_eq!(tuner.import(first.as_bytes()).unwrap().rounds, 0, "a retry adds nothing");
    tuner.undo(-2).unwrap();
    let begins: Vec<_> =
        tuner.strategy().calls.iter().step_by(2).map(|call| &call[6..call.len() - 3]).collect();
    assert_eq!(begins, ["-1 r0 t-3", "-2 r1 t-3", "-3 r0 t-2", "-4 r2 t-1", "1 r3 t0"]);
    assert_eq!(column(&tuner, "outcome"), "measured,undone,failed,measured,measured");
    let status = tuner.status();
    assert_eq!(
        (status.round, status.imported, status.measured, status.recent_loss),
        (2, 4, 3, Some(9.0))
    );
}

#[test]
fn a_history_imports_as_it_was_and_holds_no_formula() {
    let settings = Settings {
        context: vec!["load".parse().unwrap()],
        limits: vec!["p99<=200".parse().unwrap()],
        ..settings("loss=-1:1 @p==cmd(),'-x")
    };
    let [mut old, mut new] =
        [(); 2].map(|()| Tuner::<Scripted>::with_strategy(settings.clone()).unwrap());
    for round in 0..20 {
        let request =
            Request { replica: Some("+r".into()), ..in_context(&format!("load={round}")) };
        let line = ["fail", r#"{"loss":0.125,"metrics":{"p99":1,"cpu":-2}}"#, "skip"][round % 3];
        let round = Some(old.ask_with(&request).unwrap().round);
        old.tell(Report { round, ..line.parse().unwrap() }).unwrap();
    }
    let mut csv = Vec::new();
    old.history().unwrap().write_csv(&mut csv).unwrap();
    let text = String::from_utf8(csv).unwrap();
    let is_formula =
        |cell: &str| cell.starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err();
    assert!(text.contains("'=cmd()") && !text.split([',', '\n']).any(is_formula), "{text}");

    let summary = new.import(text.as_bytes()).unwrap();
    assert!(summary.ignored.is_empty() && summary.absent.is_empty(), "{summary:?}");
    for name in [
        "loss",
        "knob:loss",
        "knob:@p",
        "outcome",
        "replica",
        "context:load",
        "metric:p99",
        "metric:cpu",
    ] {
        assert_eq!(column(&new, name), column(&old, name), "{name}");
    }
    let summary = new.import(&b"loss,knob:loss,@p,p99,who\n1,0,=cmd(),5,me\n"[..]).unwrap();
    assert_eq!((summary.ignored, summary.absent), (vec!["who".into()], vec!["load".into()]));
    assert!(
        new.strategy()
            .calls
            .ends_with(&["begin -21 r1 t-1 [NaN]".into(), "end -21 1 [5.0]".into()])
    );
}
