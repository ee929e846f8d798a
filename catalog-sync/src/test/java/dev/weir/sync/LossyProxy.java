package dev.weir.sync;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;

/** Passes Thrift calls through, but can hang up in place of the answer to one of them, after it has taken effect. */
final class LossyProxy implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final AtomicReference<String> doomedCall = new AtomicReference<>();
    private final int target;

    LossyProxy(int target) throws IOException {
        this.target = target;
        start(() -> {
            while (true) {
                relay(listener.accept());
            }
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    void loseAnswerTo(String call) {
        doomedCall.set(call);
    }

    private void relay(Socket client) throws IOException {
        Socket server = new Socket(InetAddress.getLoopbackAddress(), target);
        start(() -> {
            try (server) {
                return client.getInputStream().transferTo(server.getOutputStream());
            }
        });
        start(() -> {
            try (client) {
                byte[] buffer = new byte[1 << 16];
                for (int count; (count = server.getInputStream().read(buffer)) > 0; ) {
                    String call = doomedCall.get();
                    // An answer starts with the name of its call.
                    if (call != null && new String(buffer, 0, count, StandardCharsets.ISO_8859_1).contains(call)) {
                        doomedCall.set(null);
                        break;
                    }
                    client.getOutputStream().write(buffer, 0, count);
                }
                return null;
            }
        });
    }

    /** The task ends by failing once its socket is closed. */
    private static void start(Callable<Object> task) {
        Thread thread = new Thread(new FutureTask<>(task));
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
