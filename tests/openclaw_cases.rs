//! Configs with values recorded from OpenClaw, which are not kept in this repository.
//!
//! Each line of the file is `{name, config, channel, account?, agent?, expect}`.

use chatflume::openclaw::{Config, migrate};
use serde_json::Value;

#[test]
#[ignore = "needs CHATFLUME_CONFIG_CASES, the path of a file of cases"]
fn each_case_resolves_before_and_after_migration() {
    let path = std::env::var("CHATFLUME_CONFIG_CASES").expect("set CHATFLUME_CONFIG_CASES");
    let (mut cases, mut values) = (0, 0);
    for line in std::fs::read_to_string(path).unwrap().lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let text = |key| case[key].as_str();
        let old = text("config").unwrap();
        let (new, _) = migrate(old).unwrap();
        assert_eq!(migrate(&new).unwrap(), (new.clone(), vec![]), "{}", case["name"]);
        for config in [old, &new].map(|text| Config::parse(text).unwrap()) {
            let resolved =
                config.resolve(text("channel").unwrap(), text("account"), text("agent")).unwrap();
            resolved.settings.check().unwrap();
            for (name, expected) in case["expect"].as_object().unwrap() {
                let found = resolved.values.iter().find(|it| it.name == *name).map(|it| &it.value);
                assert_eq!(found, Some(expected), "{name} in {}", case["name"]);
                values += 1;
            }
        }
        cases += 1;
    }
    assert!(cases > 0);
    println!("{cases} cases, {values} values");
}
