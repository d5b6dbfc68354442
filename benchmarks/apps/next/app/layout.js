import Link from "next/link";

export const metadata = { title: "Kettle", description: "Tea by subscription." };

export default function Layout({ children }) {
  return (
    <html lang="en">
      <body>
        <nav>
          <Link href="/">Home</Link> <Link href="/pricing">Pricing</Link> <Link href="/faq">FAQ</Link>
        </nav>
        <main>{children}</main>
      </body>
    </html>
  );
}
