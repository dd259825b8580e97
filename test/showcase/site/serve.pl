# Serves this directory's pages at $PORT. It is in Perl because the sandbox image has no other language.
use strict;
use IO::Socket::INET;

my %types = (html => 'text/html', css => 'text/css', js => 'text/javascript');
my $server = IO::Socket::INET->new(LocalAddr => "127.0.0.1:$ENV{PORT}", Listen => 16, ReuseAddr => 1) or die "cannot listen: $!\n";
$SIG{CHLD} = 'IGNORE';
while (1) {
    my $client = $server->accept or next;
    next if fork;
    my ($name) = <$client> =~ m{^GET /([\w.-]*)} or exit;
    1 while <$client> =~ /\S/;
    $name ||= 'index.html';
    warn "GET /$name\n";
    my ($extension) = $name =~ /(\w+)$/;
    if ($types{$extension} && open my $file, '<', $name) {
        print $client "HTTP/1.0 200 OK\r\nContent-Type: $types{$extension}; charset=utf-8\r\n\r\n", <$file>;
    } else {
        print $client "HTTP/1.0 404 Not Found\r\n\r\n";
    }
    exit;
}
