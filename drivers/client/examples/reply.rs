//! Streams a local model's answer into a Telegram chat.
use chatflume_client::{Account, Client, Format, Profile, Settings, decode};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let account = Account::new(std::env::var("TELEGRAM_TOKEN")?);
    let bot = Client::tokio(Settings::new(Profile::telegram()), account)?;
    let ask = r#"{"model":"llama3","stream":true,"messages":[{"role":"user","content":"Hi!"}]}"#;
    let model = reqwest::Client::new().post("http://localhost:11434/v1/chat/completions").body(ask);
    let answer = decode(Format::OpenAiChat, model.send().await?.error_for_status()?.bytes_stream());
    let delivery = bot.deliver(std::env::var("CHAT_ID")?, answer).await?;
    println!("delivered: {}", delivery.report.delivered);
    Ok(())
}
