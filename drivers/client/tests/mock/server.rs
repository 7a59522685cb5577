//! An HTTP server on loopback whose handler can hang up without answering.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

use chatflume::wire::http;
use chatflume_client::{Request, Response};

/// Serves until the process ends, a thread for each request. Returns the base URL.
pub fn serve(handler: impl Fn(Request) -> Option<Response> + Send + Sync + 'static) -> String {
    let (listener, handler) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(handler));
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let handler = handler.clone();
            thread::spawn(move || write(&socket, &handler(read(&socket)?)?));
        }
    });
    url
}

pub fn response(status: u16, body: impl ToString) -> Response {
    http::Response::builder().status(status).body(body.to_string().into()).unwrap()
}

fn read(socket: &TcpStream) -> Option<Request> {
    let (mut reader, mut head) = (BufReader::new(socket), Vec::new());
    while !head.ends_with(b"\r\n\r\n") {
        reader.read_until(b'\n', &mut head).ok().filter(|&len| len > 0)?;
    }
    let mut headers = [httparse::EMPTY_HEADER; 32];
    let mut parsed = httparse::Request::new(&mut headers);
    parsed.parse(&head).unwrap();
    let builder = http::Request::builder().method(parsed.method?).uri(parsed.path?);
    let builder = parsed.headers.iter().fold(builder, |to, it| to.header(it.name, it.value));
    let len = builder.headers_ref()?.get("content-length");
    let mut body = vec![0; len.map_or(0, |len| len.to_str().unwrap().parse().unwrap())];
    reader.read_exact(&mut body).ok()?;
    builder.body(body).ok()
}

fn write(mut socket: &TcpStream, response: &Response) -> Option<()> {
    let (status, len) = (response.status(), response.body().len());
    let mut head = format!("HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {len}\r\n");
    for name in ["location", "retry-after"] {
        let value = response.headers().get(name).and_then(|value| value.to_str().ok());
        head.extend(value.map(|value| format!("{name}: {value}\r\n")));
    }
    socket.write_all(&[head.as_bytes(), b"\r\n", response.body()].concat()).ok()
}
